"""Flushes its move, but does not end the line."""

import sys

input()
print('{"id":0}', flush=True)
input(), input()  # start, and the first turn
print('{"id":1,"move":0}', end="", flush=True)
sys.stdin.read()
