"""Prints a dict, which only looks like JSON."""

import sys

input()
print('{"id":0}', flush=True)
input(), input()  # start, and the first turn
print({"id": 1, "move": 0}, flush=True)
sys.stdin.read()
