"""The folder where ctxcore keeps what it remembers."""

from __future__ import annotations

from ctxcore import system

# The config folder may be a dotfiles repository. These are ours, private and of one machine;
# they are listed by name because the user may have chosen a folder that holds other things.
_IGNORED = b"""# ctxcore's private files
/.gitignore
/.lock*
/errors.log*
/history.*
/limits/
/sessions/
/tune*
"""


def prepare(state_dir: str, subfolder: str = "") -> str:
    """Create the folder, or one inside it, so that only the user and not git can see it."""
    folder = f"{state_dir}/{subfolder}" if subfolder else state_dir
    system.make_folder(folder)
    if not system.exists(state_dir + "/.gitignore"):
        system.append(state_dir + "/.gitignore", _IGNORED)
    return folder
