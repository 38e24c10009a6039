"""What a course needs: downloads from course systems, rosters, gradebooks and similarity."""
