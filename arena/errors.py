"""Errors that reach the user as one message, naming the cause and the remedy."""


class ArenaError(Exception):
    """The command could not do its work."""

    exit_status = 1


class UsageError(ArenaError, ValueError):
    """Wrong arguments or settings."""

    exit_status = 2


class RuleError(UsageError):
    """A game cannot be played with this value of `setting`."""

    def __init__(self, setting: str, message: str) -> None:
        super().__init__(message)
        self.setting = setting


class GameError(ArenaError):
    """The game's own code is broken. Never a bot's fault. Its text may give away a deal."""


class HostError(ArenaError):
    """The machine or its sandbox failed. Never a bot's fault."""
