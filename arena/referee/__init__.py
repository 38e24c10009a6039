"""Plays games between bots' processes: the protocol, the clocks and the faults."""
