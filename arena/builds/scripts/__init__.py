"""Build steps that a command line cannot express. languages.toml calls them as {scripts}/NAME.py.

They run inside the sandbox under arena's own Python but without its packages, so they import only
the standard library. A script exits with 127 when the machine lacks a tool.
"""
