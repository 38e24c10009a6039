"""Writes 100 MiB, in files that are each within the limit."""

import os
import time

input()
print('{"id":0}', flush=True)
input(), input()  # start, and the first turn
for number in range(100):
    with open(f"{os.environ['TMPDIR']}/{number}", "wb") as file:
        file.write(b"x" * (1 << 20))
time.sleep(300)
