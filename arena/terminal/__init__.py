"""Palace in a terminal: the rules, stored games, and a seat for a person."""
