"""Writes blank lines for ever."""

import os

input()
print('{"id":0}', flush=True)
input(), input()  # start, and the first turn
while True:
    os.write(1, b"\n" * 50_000)
