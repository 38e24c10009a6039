"""Gives a good answer, seconds too late."""

import sys
import time

input()
print('{"id":0}', flush=True)
input(), input()  # start, and the first turn
time.sleep(5)
print('{"id":1,"move":0}', flush=True)
sys.stdin.read()
