"""Answers with the index alone."""

import sys

input()
print('{"id":0}', flush=True)
input(), input()  # start, and the first turn
print(0, flush=True)
sys.stdin.read()
