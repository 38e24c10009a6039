"""Has a child think, while it waits and uses no time itself."""

import os

input()
print('{"id":0}', flush=True)
input(), input()  # start, and the first turn
if os.fork() == 0:
    while True:
        pass
os.wait()
