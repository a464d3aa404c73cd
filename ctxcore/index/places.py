"""Tells which project a request belongs to, also after its directory is gone."""

from __future__ import annotations

from ctxcore.claude import projects
from ctxcore.index.entries import Entry, storable
from ctxcore.index.store import Index


class Places:
    """Only a worktree's files say whose it is, so the answer is stored when it is first seen."""

    def __init__(self, index: Index, entries: list[Entry]) -> None:
        self._projects = index.projects()
        self._of_conversation: dict[tuple[str, str], list[str]] = {}
        self._in_folder: dict[str, set[str]] = {}
        for entry in entries:
            if entry.directories and not entry.is_subagent:
                self._of_conversation[entry.folder, entry.conversation] = entry.directories
                self._in_folder.setdefault(entry.folder, set()).update(entry.directories)
        for directory in {one for entry in entries for one in entry.directories}:
            if directory not in self._projects:
                self._projects[directory] = storable(projects.project_of(directory))
                index.store_project(directory, self._projects[directory])

    def project_of(self, entry: Entry, directory: str) -> str:
        """`directory` is a row's. Where none is known, the transcript's folder has to do."""
        if entry.is_subagent:  # it starts wherever the shell happens to be
            parents = self._of_conversation.get((entry.folder, entry.conversation), [])
            if parents and directory not in parents:
                directory = parents[-1]
        directory = directory or next(iter(entry.directories), "") or self._named_by(entry.folder)
        return self._projects.get(directory, entry.folder)

    def _named_by(self, folder: str) -> str:
        """The one directory that the folder's other transcripts ran in."""
        fitting = [
            one for one in self._in_folder.get(folder, ()) if projects.is_folder_of(folder, one)
        ]
        return fitting[0] if len(fitting) == 1 else ""
