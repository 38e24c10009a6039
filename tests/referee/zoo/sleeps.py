"""Sleeps on its turn."""

import time

input()
print('{"id":0}', flush=True)
input(), input()  # start, and the first turn
time.sleep(300)
