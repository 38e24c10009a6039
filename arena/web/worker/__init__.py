"""The server's second process, which checks uploads and plays. docs/ladder.md describes it.

`supervisor` runs in the web process. `main` starts the worker's threads: `checks` (in the order of
`queue`), `league` and `boards`.
"""

from arena.web.worker.supervisor import health, supervised

__all__ = ["health", "supervised"]
