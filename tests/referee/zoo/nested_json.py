"""Nests lists 30,000 deep."""

import sys

input()
print('{"id":0}', flush=True)
input(), input()  # start, and the first turn
print("[" * 30_000 + "]" * 30_000, flush=True)
sys.stdin.read()
