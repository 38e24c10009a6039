"""Checks a seat number that a person typed."""

from arena.errors import UsageError
from arena.palace.rules import Rules


def require_seat(rules: Rules, seat: int) -> int:
    if seat not in range(rules.seats):
        raise UsageError(f"There is no seat {seat}. Choose from 0 to {rules.seats - 1}.")
    return seat
