"""Start, confine, measure and end a stranger's program. Knows neither cards nor JSON."""

from arena.sandbox.backends import open_sandbox
from arena.sandbox.launch import Finished, Sandbox
from arena.sandbox.policy import Policy, Usage
from arena.sandbox.process import Process

__all__ = ["Finished", "Policy", "Process", "Sandbox", "Usage", "open_sandbox"]
