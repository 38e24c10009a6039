"""The back ends for Linux. The one named `off` also works on other POSIX systems."""
