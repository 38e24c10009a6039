"""Gives 1.0 as its move."""

import sys

input()
print('{"id":0}', flush=True)
input(), input()  # start, and the first turn
print('{"id":1,"move":1.0}', flush=True)
sys.stdin.read()
