"""What the referee and a keeper say to each other over their socket."""

import _socket
import marshal
import os
import struct

# From the referee: a StartOrder, then these.
KILL = "kill"
CLOSE = "close"
# How far the keeper has come.
STARTING, RUNNING, KILLED, CLOSED = range(4)

_LENGTH = struct.Struct("I")
_DESCRIPTOR = struct.Struct("i")
_ROOM_FOR_DESCRIPTORS = _socket.CMSG_SPACE(4 * _DESCRIPTOR.size)


class StartOrder:
    """An order to start a program. Its stdin, stdout and stderr travel with it.

    A fourth descriptor, if there is one, leads to a fork server's copy that can become the program.
    """

    backend: str
    argv: list[str]
    env: dict[str, str]
    folder: str
    tmpdir: str  # or empty, for none
    readable: list[str]
    listable: list[str]  # only for Landlock
    writable: list[str]
    cores: list[int]
    seccomp: bytes
    landlock_abi: int
    max_processes: int
    max_threads: int
    max_file_size: int
    max_core_size: int
    max_memory: int
    short_limits: list[int]  # the inherited hard limits that are too low


class Report:
    """All that the keeper knows of its program. Each report replaces the one before."""

    def __init__(self) -> None:
        self.stage = STARTING
        self.error = ""  # a failure of the host
        self.pid = 0  # of the first process
        self.group = 0  # the process group that it starts in
        self.status: int | None = None
        self.threads: dict[int, list[int]] = {}  # by process; known only to a tracing keeper
        self.dead_cpu = 0.0
        self.dead_waited = 0.0
        self.halted_for = ""  # the limit whose passing made the keeper halt the program
        self.host_failure = ""  # what the host has done to the running program


# The tuple is for a fork server's copy: its keeper's id, folder, arguments and variables.
Message = str | tuple[int, str, list[str], dict[str, str]] | StartOrder | Report


class Channel:
    """Messages with a length in front. Both ends run the same Python, so marshal will do."""

    def __init__(self, descriptor: int) -> None:
        self._socket = _socket.socket(_socket.AF_UNIX, _socket.SOCK_STREAM, 0, descriptor)
        self._socket.setblocking(True)  # whatever the process's default timeout is
        self._buffer = b""
        self.streams: tuple[int, ...] = ()  # the descriptors that arrived last

    def fileno(self) -> int:
        return self._socket.fileno()

    def close(self) -> None:
        self._socket.close()

    def send(self, message: Message, streams: tuple[int, ...] = ()) -> None:
        body = marshal.dumps(message if isinstance(message, str | tuple) else vars(message))
        data = _LENGTH.pack(len(body)) + body
        if streams:
            rights = (
                _socket.SOL_SOCKET,
                _socket.SCM_RIGHTS,
                b"".join(map(_DESCRIPTOR.pack, streams)),
            )
            data = data[self._socket.sendmsg([data], [rights]) :]
        if data:
            self._socket.sendall(data)

    def receive(self) -> list[object]:
        """Wait for input, and return the messages that it completes. EOFError at its end."""
        data, rights, _, _ = self._socket.recvmsg(1 << 16, _ROOM_FOR_DESCRIPTORS)
        if not data:
            raise EOFError
        for _, _, packed in rights:
            self.streams = tuple(memoryview(packed).cast("i"))
            for descriptor in self.streams:
                os.set_inheritable(descriptor, False)
        data = self._buffer + data
        messages = []
        start = 0
        while (body := start + _LENGTH.size) <= len(data):
            end = body + _LENGTH.unpack_from(data, start)[0]
            if end > len(data):
                break
            messages.append(marshal.loads(data[body:end]))
            start = end
        self._buffer = data[start:]
        return messages

    def next_message(self) -> object:
        """For a channel on which only one comes at a time."""
        while not (messages := self.receive()):
            pass
        return messages[0]


def fill(record: StartOrder | Report, message: object) -> None:
    """Set a record's fields from a received message."""
    assert isinstance(message, dict)
    vars(record).update(message)
