"""Writes lines that are blank but for a byte-order mark, for ever."""

import os

input()
print('{"id":0}', flush=True)
input(), input()  # start, and the first turn
while True:
    os.write(1, "\ufeff\n".encode() * 15_000)
