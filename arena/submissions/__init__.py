"""Reads, unpacks and hashes the files that people hand in. Nothing here runs them."""

from arena.submissions.submission import (
    Submission,
    find_submissions,
    read_entries,
    read_submission,
    renamed,
    require_distinct_names,
    settle_names,
)

__all__ = [
    "Submission",
    "find_submissions",
    "read_entries",
    "read_submission",
    "renamed",
    "require_distinct_names",
    "settle_names",
]
