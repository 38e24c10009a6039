"""Leaves out the id."""

import sys

input()
print('{"id":0}', flush=True)
input(), input()  # start, and the first turn
print('{"move":0}', flush=True)
sys.stdin.read()
