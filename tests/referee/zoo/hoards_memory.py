"""Takes 400 MiB."""

import time

input()
print('{"id":0}', flush=True)
input(), input()  # start, and the first turn
hoard = [b"x" * (1 << 20) for _ in range(400)]
time.sleep(300)
