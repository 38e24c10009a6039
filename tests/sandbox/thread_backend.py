"""A back end of threads and plain subprocesses. It shows that the interfaces ask for no more."""

import queue
import subprocess
import threading

from arena.sandbox import Process, Sandbox, Usage
from arena.sandbox.interface import READABLE, WRITABLE

STDIN, STDOUT, STDERR = 1000, 1001, 1002  # not descriptors


class ThreadPipes:
    def __init__(self, child):
        self.changed = threading.Condition()
        self.watched, self.ended = {}, set()
        self.buffers = {STDOUT: bytearray(), STDERR: bytearray()}
        self.unsent = queue.SimpleQueue()
        threading.Thread(target=self.feed, args=(child.stdin,), daemon=True).start()
        for pair in ((STDOUT, child.stdout), (STDERR, child.stderr)):
            threading.Thread(target=self.drain, args=pair, daemon=True).start()

    def feed(self, file):
        with file:
            while data := self.unsent.get():
                file.write(data)

    def drain(self, stream, file):
        while stream not in self.ended:
            data = file.read(4096) if file else b""
            with self.changed:
                self.buffers[stream] += data
                if not data:
                    self.ended.add(stream)
                self.changed.notify()

    def read(self, stream, size):
        with self.changed:
            data = bytes(self.buffers[stream][:size])
            del self.buffers[stream][:size]
            if not data and stream not in self.ended:
                raise BlockingIOError
            return data

    def write(self, stream, data):
        if data:
            self.unsent.put(data)
        return len(data)

    def register(self, stream, events):
        self.watched[stream] = events

    def unregister(self, stream):
        del self.watched[stream]

    def poll(self, milliseconds):
        def ready():
            return [
                (stream, events)
                for stream, events in self.watched.items()
                if events == WRITABLE
                or (events == READABLE and (self.buffers[stream] or stream in self.ended))
            ]

        with self.changed:
            return self.changed.wait_for(ready, milliseconds / 1000)


class ThreadProcess(Process):
    stdin, stdout, stderr = STDIN, STDOUT, STDERR

    def __init__(self, child):
        self.child, self.pipes = child, ThreadPipes(child)

    def usage(self):
        return Usage(0.0, 0.0, runnable=True, memory=0, processes=1, disk=0)

    def exit_status(self):
        return self.child.poll()

    def waiting_for_input(self):
        return False

    def close_stdin(self):
        self.pipes.unsent.put(b"")

    def kill(self):
        self.child.terminate()
        self.child.wait()

    def close(self):
        self.close_stdin()
        self.kill()


class ThreadSandbox(Sandbox):
    name = "off"  # it confines nothing

    def start(self, argv, policy, *, merge_output=False):
        pipe = subprocess.PIPE
        return ThreadProcess(
            subprocess.Popen(
                argv,
                bufsize=0,
                stdin=pipe,
                stdout=pipe,
                stderr=subprocess.STDOUT if merge_output else pipe,
                cwd=policy.folder,
                env=policy.environment(str(policy.folder)),
            )
        )
