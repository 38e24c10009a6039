def spawn(calls: list[tuple[object, ...]], /) -> int:
    """The id of a process that makes the calls, and exits with 1 at the first that fails.

    Buffers are passed by address, so `calls` must be kept until it has exited or executed.
    """
