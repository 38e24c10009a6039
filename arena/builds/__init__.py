"""From a submission's files to a program that starts in the sandbox."""

from arena.builds.build_dir import tidy_up
from arena.builds.building import Build, build, is_intact
from arena.builds.languages import Languages
from arena.builds.launch import Program
from arena.builds.tables import load_languages

__all__ = [
    "Build",
    "Languages",
    "Program",
    "build",
    "is_intact",
    "load_languages",
    "tidy_up",
]
