"""The GitHub Actions workflow for a club's repository."""

import json
import re
from importlib import metadata
from pathlib import Path

WORKFLOW_PATH = Path(".github/workflows/arena.yml")

# A runner has no ssh key, a password must not be committed, and a quote would end the expression.
_PUBLIC_URL = re.compile(r"https://[\w.:-]+/[\w./~%+-]+", re.ASCII)


def workflow(source: str) -> str:
    """`source` is what pip installs where the repository's variable is not set. It may be empty."""
    text, install_steps = (
        Path(__file__).with_name(name).read_text(encoding="utf-8")
        for name in ("workflow.yml", "install_steps.yml")
    )
    return text.replace("@INSTALL@", f"\n{install_steps}").replace("@SOURCE@", source)


def own_source() -> str:
    """The git URL and commit that this copy was installed from, or else nothing."""
    try:
        origin = json.loads(metadata.distribution("arena").read_text("direct_url.json") or "")
        url, commit = origin["url"], origin["vcs_info"]["commit_id"]
        is_git = origin["vcs_info"]["vcs"] == "git" and "subdirectory" not in origin
    except (metadata.PackageNotFoundError, ValueError, KeyError):
        return ""
    usable = is_git and _PUBLIC_URL.fullmatch(url) and commit.isalnum()
    return f"git+{url}@{commit}" if usable else ""
