"""Exits, while a child keeps its pipes open."""

import os
import time

input()
print('{"id":0}', flush=True)
input(), input()  # start, and the first turn
if os.fork() == 0:
    time.sleep(300)
