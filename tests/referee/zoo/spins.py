"""Thinks for ever."""

input()
print('{"id":0}', flush=True)
input(), input()  # start, and the first turn
while True:
    pass
