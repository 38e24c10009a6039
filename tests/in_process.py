"""Runs the command line's real `main` in this process, as if it were a process of its own."""

import gc
import os
import signal
import sys
import tempfile
import threading
import time
from contextlib import ExitStack, chdir, contextmanager, nullcontext
from subprocess import CompletedProcess
from unittest import mock

from arena.cli.main import main

READ_AT_START = ("PYTHON", "LD_", "LANG", "LC_")


def run_main(args, cwd, env, input):
    remedy = "this needs a real process: call arena_process"
    assert threading.current_thread() is threading.main_thread(), remedy
    assert not any(name.startswith(READ_AT_START) for name in env), remedy
    with ExitStack() as stack:
        files = [stack.enter_context(tempfile.TemporaryFile("w+", encoding="utf-8")) for _ in "012"]
        files[0].write(input)
        files[0].seek(0)
        with chdir(cwd or "."), _environment(env), _streams(files), _process_spared():
            try:
                with mock.patch.object(sys, "argv", ["arena", *args]):
                    main()
            except SystemExit as leaving:
                status = leaving.code or 0
        for file in files:
            file.seek(0)
        return CompletedProcess(args, status, files[1].read(), files[2].read())


@contextmanager
def _environment(env):
    try:
        with mock.patch.dict(os.environ, env), mock.patch.object(tempfile, "tempdir", None):
            time.tzset()
            yield
    finally:
        time.tzset()


@contextmanager
def _streams(files):
    """The descriptors too, since workers inherit stderr and `arena play` reads stdin's."""
    with ExitStack() as stack:
        for number, name in enumerate(("stdin", "stdout", "stderr")):
            saved = os.dup(number)
            stack.callback(os.close, saved)
            stack.callback(os.dup2, saved, number)
            os.dup2(files[number].fileno(), number)
            mode, errors = "rww"[number], "backslashreplace" if number else "surrogateescape"
            stream = stack.enter_context(open(number, mode, 1, "utf-8", errors, closefd=False))
            stack.enter_context(mock.patch.object(sys, name, stream))
        # Python's own hooks print a traceback, where pytest's would only warn.
        stack.enter_context(mock.patch.object(threading, "excepthook", threading.__excepthook__))
        stack.enter_context(mock.patch.object(sys, "unraisablehook", sys.__unraisablehook__))
        yield


@contextmanager
def _process_spared():
    """A command takes its process for its own. It must not end, fork or change pytest's."""
    with ExitStack() as stack:
        for number in (signal.SIGTERM, signal.SIGHUP):
            stack.callback(signal.signal, number, signal.getsignal(number))
        stack.enter_context(
            mock.patch.multiple(gc, freeze=mock.DEFAULT, set_threshold=mock.DEFAULT)
        )
        stack.enter_context(mock.patch.object(os, "_exit", sys.exit))
        stack.enter_context(mock.patch("arena.scheduling.worker.spare_worker", nullcontext))
        yield
