def ask(
    stdin: int,
    stdout: int,
    stderr: int,
    milliseconds: int,
    id: int,
    choices: int,
    read_first: bool,
    seconds: float,
    due: float,
    lines: bytes,
    /,
) -> int | tuple[int, bytes, float]:
    """The move, if it came within `seconds` and before `time.monotonic()` reached `due`.

    Or else how many bytes were sent, what was read, and the time of asking. With `read_first`,
    an answer that is ready is taken without a look at stderr. Neither stdin nor stdout may block.
    """
