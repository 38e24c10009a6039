"""Dies of a signal."""

import os
import signal

input()
print('{"id":0}', flush=True)
input(), input()  # start, and the first turn
os.kill(os.getpid(), signal.SIGSEGV)
