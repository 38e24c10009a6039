"""`pytest --quick` runs only the tests that stay inside pytest's own process.

Nobody keeps a list of them. Each test is begun, and is left out as soon as it, or one of its
fixtures, is about to start a process. A test that is slow without one needs the mark `not_quick`.
"""

import multiprocessing
import signal
import sys
import threading

import multiprocess
import pytest

REASON = "it starts a process"
# Python raises one of these audit events before it starts a process.
STARTS = {"subprocess.Popen", "os.fork", "os.forkpty", "os.posix_spawn", "os.spawn", "os.system"}
STOPPED = threading.Event()  # set once the current test has been left out


class QuickTier:
    def __init__(self):
        self.in_test = False
        self.in_body = False
        self.errors = []
        sys.addaudithook(self.audit)
        signal.signal(signal.SIGUSR2, self.stop_body)
        # A spawned worker is started by a call that raises no such event.
        for package in (multiprocess, multiprocessing):
            package.process.BaseProcess.start = lambda _: self.leave_out()

    def audit(self, event, _):
        if event in STARTS and self.in_test:
            self.leave_out()

    def leave_out(self):
        STOPPED.set()
        if threading.current_thread() is not threading.main_thread():
            # The test itself may be waiting for what this thread will now never do.
            signal.pthread_kill(threading.main_thread().ident, signal.SIGUSR2)
        pytest.skip(REASON)

    def stop_body(self, *_):
        if self.in_body and STOPPED.is_set():
            self.in_body = False
            pytest.skip(REASON)

    @pytest.hookimpl(wrapper=True)
    def pytest_pyfunc_call(self):
        self.in_body = True
        try:
            return (yield)
        finally:
            self.in_body = False

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_protocol(self):
        self.in_test = True
        STOPPED.clear()
        try:
            return (yield)
        finally:
            self.in_test = False

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item, call):
        report = yield
        # Being stopped can come out as any error: from another thread, say, or from cleaning up.
        # A shared fixture runs only once, and pytest raises its error again for each later test.
        if call.excinfo and (STOPPED.is_set() or call.excinfo.value in self.errors):
            self.errors.append(call.excinfo.value)
            report.outcome, report.left_out = "skipped", True
            report.longrepr = (str(item.path), 0, REASON)
        return report

    @pytest.hookimpl(tryfirst=True)
    def pytest_report_teststatus(self, report):
        return ("left out", "-", "LEFT OUT") if getattr(report, "left_out", False) else None
