"""Reads, unpacks and hashes the files that people hand in. Nothing here runs them."""

from arena.submissions.submission import Submission, find_submissions, read_entries, read_submission

__all__ = ["Submission", "find_submissions", "read_entries", "read_submission"]
