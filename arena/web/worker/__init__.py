"""Each event's own process, which checks uploads and plays. docs/ladder.md describes it.

`supervisor` runs in the web process. `main` starts the worker's threads: `checks` (in the order of
`queue`), `league` and `boards`.
"""

BOOT = "import sys; sys.path[:] = {!r}; from arena.web.worker.main import main; main(*{!r})"
