"""Starts 40 children."""

import os
import time

input()
print('{"id":0}', flush=True)
input(), input()  # start, and the first turn
for _ in range(40):
    if os.fork() == 0:
        break
time.sleep(300)
