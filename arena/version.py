"""The release, in one place."""

VERSION = "0.3.0"
