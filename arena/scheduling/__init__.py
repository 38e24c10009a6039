"""From a folder of bots to stored games: the field, the schedule and the workers."""
