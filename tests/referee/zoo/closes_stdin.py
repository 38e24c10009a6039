"""Closes its input and lives on."""

import os
import time

input()
print('{"id":0}', flush=True)
input(), input()  # start, and the first turn
os.close(0)
time.sleep(300)
