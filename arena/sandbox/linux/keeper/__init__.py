"""The keeper: a small process that starts one program at a time and cleans up after it.

It outlives a killed referee, which makes it the one to end the program and remove its files.
It runs under `python -I -S` as the top-level package `keeper`, so these modules import each other
relatively and nothing else of arena's. Its start-up is paid by every worker, and its size by every
fork: keep heavy modules (typing, enum, socket, pathlib) out.
"""
