"""The environments behind `arena.env`."""
