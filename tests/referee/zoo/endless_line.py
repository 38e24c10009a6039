"""Never ends its line."""

import os

input()
print('{"id":0}', flush=True)
input(), input()  # start, and the first turn
while True:
    os.write(1, b"x" * 50_000)
