"""The few parts of `signal` that the keeper uses, without the cost of importing `enum`."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    import signal
else:
    import _signal as signal

__all__ = ["signal"]
