"""The back end for Windows and macOS. It measures and ends a program, but confines nothing."""
