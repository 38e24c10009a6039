"""Greets without reading, and then does nothing."""

import time

print('{"id":0}', flush=True)
time.sleep(300)
