"""A tournament runner for bots that play the card game Palace, or any turn-based game."""
