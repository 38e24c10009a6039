"""Pads its answer to one byte over 64 KiB."""

import sys

input()
print('{"id":0}', flush=True)
input(), input()  # start, and the first turn
print('{"id":1,"move":0}'.ljust(65537), flush=True)
sys.stdin.read()
