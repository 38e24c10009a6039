def system_call(number: int, *arguments: object) -> int:
    """Buffers are passed by address."""

def start_parent(calls: list[tuple[object, ...]], /) -> int:
    """The id of a new thread that has made the calls. It blocks all signals. Call this once."""

def spawn(calls: list[tuple[object, ...]], /) -> int:
    """The id of a child of that thread, which makes the calls and exits at the first that fails.

    Buffers are passed by address, so `calls` must be kept until it has exited or executed.
    """
