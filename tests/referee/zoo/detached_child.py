"""Leaves an orphan that would outlive it, under a name that a test can look for."""

import contextlib
import json
import os
import signal
import sys

if os.fork() == 0:
    with contextlib.suppress(OSError):
        os.setsid()
    if os.fork() == 0:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        os.closerange(0, 3)
        os.execvp("sleep", ["orphan", "300"])
    os._exit(0)
os.wait()
for message in map(json.loads, sys.stdin):
    if "id" in message:
        print(json.dumps({"id": message["id"], "move": 0}), flush=True)
