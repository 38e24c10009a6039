"""Leaves even its answer to hello in the buffer."""

import sys

input()
print('{"id":0}')
sys.stdin.read()
