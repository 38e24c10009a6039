"""Any turn-based game, as the four classes of `arena.games`. See docs/other-games.md.

A game is one small class, from the organiser's file or from `openspiel.py`. Nothing about it is
taken on trust: `trial.py` plays it before any bot does, and `state.py` checks all that it returns.
"""
