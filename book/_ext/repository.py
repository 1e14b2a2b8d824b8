"""Point the Binder and repository buttons at the GitHub repository that builds the book, if there is one."""

import os
import re
import subprocess
from pathlib import Path
from typing import Any
from urllib.parse import quote

from sphinx.application import Sphinx

# Only owner/name is kept, because the rest of a remote's address may hold a password or a token.
REMOTE = re.compile(
    r"(?:\w+://)?(?:[^/]*@)?github\.com(?::\d+/|[:/])(?P<name>[\w-]+/[\w.-]+?)(?:\.git)?/?", re.IGNORECASE
)


def git(root: Path, *arguments: str) -> str:
    """What git prints, or nothing if ``root`` is not the top of a clone."""
    command = ["git", "--git-dir", str(root / ".git"), *arguments]
    try:
        return subprocess.check_output(command, text=True, stderr=subprocess.DEVNULL).strip()
    except (OSError, subprocess.CalledProcessError):
        return ""


def locate(root: Path) -> tuple[str, str] | None:
    """The repository's owner/name and a branch that it has. To Binder, HEAD is the default branch."""
    if name := os.environ.get("GITHUB_REPOSITORY"):
        return name, os.environ.get("GITHUB_BASE_REF") or os.environ.get("GITHUB_REF_NAME") or "HEAD"
    if match := REMOTE.fullmatch(git(root, "remote", "get-url", "origin")):
        remote, _, branch = git(root, "rev-parse", "--abbrev-ref", "@{upstream}").partition("/")
        return match["name"], branch if remote == "origin" else "HEAD"
    return None


def add_buttons(app: Sphinx, config: Any) -> None:
    options = config.html_theme_options
    options["repository_url"] = ""  # the default is Jupyter Book's own repository
    if found := locate(Path(app.srcdir)):
        options["repository_url"] = f"https://github.com/{found[0]}"
        options["repository_branch"] = quote(found[1], safe="")
        options["use_repository_button"] = True
        options["launch_buttons"] = {
            "binderhub_url": "https://mybinder.org",
            "notebook_interface": "jupyterlab",
        }


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("config-inited", add_buttons)
    return {"parallel_read_safe": True}
