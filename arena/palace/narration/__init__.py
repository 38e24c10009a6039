"""Plain words for rules and moves, shared by the terminal and the web site."""
