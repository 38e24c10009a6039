"""Leaves its move in the buffer."""

import sys

input()
print('{"id":0}', flush=True)
input(), input()  # start, and the first turn
print('{"id":1,"move":0}')
sys.stdin.read()
