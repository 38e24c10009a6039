"""Run `python -m tests.web.make_migration` after changing the server's models."""

import subprocess
import sys
import tempfile
from pathlib import Path

from django.core.management import call_command

from arena.web.application import start_django
from arena.web.folder import ServerFolder
from tests.support import ROOT

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        start_django(ServerFolder(Path(scratch)))
        call_command("makemigrations", "web", include_header=False, skip_checks=True)
    for tool in (["format"], ["check", "--fix"]):
        subprocess.run([sys.executable, "-m", "ruff", *tool, ROOT / "arena/web/migrations"])
