"""This process's keepers. Starting one takes milliseconds, so an idle one is used again."""

import _socket
import atexit
import os
import select
import subprocess
import sys

from arena.errors import HostError
from arena.sandbox.keeper.wire import Channel, Report, StartOrder, fill

_BOOT = "import sys; sys.path.append({!r}); from keeper.main import main; main({})"


class Keeper:
    """The referee's end of one keeper."""

    def __init__(self) -> None:
        boot = _BOOT.format(os.path.dirname(__file__), os.getpid())
        ours, theirs = _socket.socketpair()
        self._channel = Channel(ours.detach())
        try:
            # In a session of its own it has no terminal: Ctrl-C reaches neither it nor a bot.
            self._process = subprocess.Popen(
                [sys.executable, "-I", "-S", "-X", f"utf8={sys.flags.utf8_mode}", "-c", boot],
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                cwd="/",
                start_new_session=True,
            )
        except BaseException:
            self._channel.close()
            raise
        finally:
            theirs.close()
        self.pid = self._process.pid
        self.report = Report()
        self._poll = select.poll()
        self._poll.register(self._channel.fileno(), select.POLLIN)
        _all.add(self)

    def order(self, message: str | StartOrder, stage: int, streams: tuple[int, ...] = ()) -> None:
        """Give an order, and wait until the keeper has come to that stage."""
        if isinstance(message, StartOrder):
            self.report = Report()
        try:
            self._channel.send(message, streams)
        except OSError as error:
            raise self._lost() from error
        while self.report.stage < stage:
            self._receive()

    def catch_up(self) -> Report:
        """The latest report, without waiting."""
        while self._poll.poll(0):
            self._receive()
        return self.report

    def release(self) -> None:
        """Offer the keeper for another program."""
        _idle.append(self)

    def dismiss(self) -> None:
        """Have the keeper end its program, clean up and exit."""
        _all.discard(self)
        self._channel.close()
        self._process.terminate()
        self._process.wait()

    def is_alive(self) -> bool:
        return self._process.poll() is None

    def disown(self) -> None:
        self._channel.close()
        self._process.returncode = 0  # not our child: nothing to signal or wait for

    def _receive(self) -> None:
        try:
            messages = self._channel.receive()
        except (EOFError, OSError) as error:
            raise self._lost() from error
        if messages:
            fill(self.report, messages[-1])

    @staticmethod
    def _lost() -> HostError:
        return HostError(
            "The process that keeps a bot's sandbox has ended unexpectedly. "
            "Check that the machine has memory to spare, and run the command again."
        )


_all: set[Keeper] = set()
_idle: list[Keeper] = []


def hire() -> Keeper:
    while True:
        try:
            keeper = _idle.pop()  # atomic, so threads need no lock
        except IndexError:
            return Keeper()
        if keeper.is_alive():
            return keeper
        keeper.dismiss()


@atexit.register
def _dismiss_all() -> None:
    _idle.clear()
    for keeper in list(_all):
        keeper.dismiss()


def _disown_all() -> None:
    for keeper in _all:
        keeper.disown()
    _all.clear()
    _idle.clear()


os.register_at_fork(after_in_child=_disown_all)
