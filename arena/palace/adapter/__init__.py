"""Palace as one of arena's games: the four classes of `arena.games`."""
