"""Writes Latin-1."""

import os
import sys

input()
print('{"id":0}', flush=True)
input(), input()  # start, and the first turn
os.write(1, b'{"id":1,"move":0,"note":"caf\xe9"}\n')
sys.stdin.read()
