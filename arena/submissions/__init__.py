"""From files as people hand them in to programs that start in the sandbox."""

from arena.submissions.building import Build, build
from arena.submissions.cache import cache_folder
from arena.submissions.languages import Languages, load_languages
from arena.submissions.parcels import pack, unpack
from arena.submissions.probe import ToolchainReport, probe_toolchains
from arena.submissions.program import Program
from arena.submissions.submission import Submission, find_submissions, read_entries, read_submission

__all__ = [
    "Build",
    "Languages",
    "Program",
    "Submission",
    "ToolchainReport",
    "build",
    "cache_folder",
    "find_submissions",
    "load_languages",
    "pack",
    "probe_toolchains",
    "read_entries",
    "read_submission",
    "unpack",
]
