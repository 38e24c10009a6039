"""Dies of an exception."""

input()
print('{"id":0}', flush=True)
input(), input()  # start, and the first turn
raise RuntimeError("out of ideas")
