"""Prints to stdout what belongs on stderr."""

import sys

input()
print('{"id":0}', flush=True)
input(), input()  # start, and the first turn
print("\x1b[31mthinking...", flush=True)
sys.stdin.read()
