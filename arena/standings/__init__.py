"""What the games prove: ratings, their intervals and head-to-head scores. See docs/ratings.md."""

from arena.standings.head_to_head import Score
from arena.standings.leaderboard import Rating, Standing, Standings, compute_standings

__all__ = ["Rating", "Score", "Standing", "Standings", "compute_standings"]
