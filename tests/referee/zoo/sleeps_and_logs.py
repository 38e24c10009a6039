"""Sleeps on its turn, waking the referee often with a word on stderr."""

import os
import time

input()
print('{"id":0}', flush=True)
input(), input()  # start, and the first turn
while True:
    os.write(2, b"waiting\n")
    time.sleep(0.003)
