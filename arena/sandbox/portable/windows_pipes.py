"""`Pipes` on Windows, which cannot poll a pipe. It can wait for a read that is under way."""

import sys

assert sys.platform == "win32"

import _winapi
import math
import os
from contextlib import suppress
from time import sleep

from arena.sandbox.interface import READABLE, WRITABLE

STDIN, STDOUT, STDERR = range(3)
_BUFFER = 64 << 10  # bytes, as on Linux


class WindowsPipes:
    def __init__(self) -> None:
        self._handles: dict[int, int] = {}
        self._under_way: dict[int, _winapi.Overlapped] = {}
        self._unread = {STDOUT: b"", STDERR: b""}
        self._ended: set[int] = set()
        self._watched: dict[int, int] = {}

    def open(self, stream: int) -> int:
        """Returns the program's end, which is an ordinary blocking one. The caller closes it."""
        name = rf"\\.\pipe\arena-{os.urandom(16).hex()}"
        # Duplex, since a program asks about its pipes in ways that need the other right too.
        mode = _winapi.PIPE_ACCESS_DUPLEX | _winapi.FILE_FLAG_FIRST_PIPE_INSTANCE
        self._handles[stream] = _winapi.CreateNamedPipe(
            name, mode | _winapi.FILE_FLAG_OVERLAPPED, _winapi.PIPE_WAIT, 1, _BUFFER, _BUFFER, 0, 0
        )
        access = _winapi.GENERIC_READ | _winapi.GENERIC_WRITE
        theirs = _winapi.CreateFile(name, access, 0, 0, _winapi.OPEN_EXISTING, 0, 0)
        os.set_handle_inheritable(theirs, True)
        return theirs

    def read(self, stream: int, size: int, /) -> bytes:
        if not self._is_ready(stream):
            raise BlockingIOError
        data, self._unread[stream] = self._unread[stream][:size], self._unread[stream][size:]
        return data

    def write(self, stream: int, data: bytes, /) -> int:
        if not self._is_ready(stream):
            raise BlockingIOError
        if stream in self._ended:
            raise BrokenPipeError
        if data := data[:_BUFFER]:
            self._under_way[stream], _ = _winapi.WriteFile(self._handles[stream], data, True)
        return len(data)

    def register(self, stream: int, events: int, /) -> None:
        self._watched[stream] = events

    def unregister(self, stream: int, /) -> None:
        del self._watched[stream]

    def poll(self, milliseconds: float, /) -> list[tuple[int, int]]:
        watched = [stream for stream, events in self._watched.items() if events]
        if not (ready := [*filter(self._is_ready, watched)]) and milliseconds:
            if events := [self._under_way[stream].event for stream in watched]:
                _winapi.WaitForMultipleObjects(events, False, math.ceil(milliseconds))
            else:
                sleep(milliseconds / 1000)
            ready = [*filter(self._is_ready, watched)]
        return [(stream, WRITABLE if stream == STDIN else READABLE) for stream in ready]

    def close(self, stream: int) -> None:
        if operation := self._under_way.pop(stream, None):
            with suppress(OSError):
                operation.cancel()
                operation.GetOverlappedResult(True)
        self._ended.add(stream)
        if (handle := self._handles.pop(stream, None)) is not None:
            _winapi.CloseHandle(handle)

    def _is_ready(self, stream: int) -> bool:
        """If it is not, an operation is under way whose end will make it so."""
        while stream not in self._ended:
            try:
                if operation := self._under_way.get(stream):
                    if _winapi.WaitForSingleObject(operation.event, 0) == _winapi.WAIT_TIMEOUT:
                        return False
                    del self._under_way[stream]
                    operation.GetOverlappedResult(True)
                    if stream != STDIN:
                        self._unread[stream] = operation.getbuffer() or b""
                if stream == STDIN or self._unread[stream]:
                    return True
                self._under_way[stream], _ = _winapi.ReadFile(self._handles[stream], _BUFFER, True)
            except BrokenPipeError:
                self._ended.add(stream)
        return True
