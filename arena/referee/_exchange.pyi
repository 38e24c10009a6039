def exchange(
    stdin: int, stdout: int, stderr: int, milliseconds: int, id: int, choices: int, lines: bytes, /
) -> int | tuple[int, bytes]:
    """The move; or else how many bytes were sent, and what was read."""
