"""Palace in a terminal: stored games, and a seat for a person."""
