"""Sleeps through its time to start."""

import time

time.sleep(300)
