"""Tells which project a request belongs to, also after its directory is gone."""

from __future__ import annotations

from ctxcore.claude import projects
from ctxcore.index.entries import Entry, storable
from ctxcore.index.store import Index

# How the client's name for a transcript folder goes on, if the chat ran in one of its worktrees.
_IN_A_WORKTREE = projects.folder_name(projects.CLIENT_WORKTREES)


class Places:
    """Only a worktree's files say whose it is, so the answer is stored when it is first seen."""

    def __init__(self, index: Index, entries: list[Entry]) -> None:
        """Within `index.changing()`."""
        self._projects = index.projects()
        self._of_conversation = {
            (entry.folder, entry.conversation): entry.directories
            for entry in entries
            if entry.directories and not entry.is_subagent
        }
        self._of_folder: dict[str, str] = {}
        for directory in {one for entry in entries for one in entry.directories}:
            if directory not in self._projects:
                self._projects[directory] = storable(projects.project_of(directory))
                index.store_project(directory, self._projects[directory])

    def project_of(self, entry: Entry, directory: str) -> str:
        """`directory` is a row's. It is empty in format 1, and where the records have no `cwd`."""
        if entry.is_subagent:  # it starts wherever the shell happens to be
            parents = self._of_conversation.get((entry.folder, entry.conversation))
            if parents and directory not in parents:
                directory = parents[-1]
        if directory in self._projects:
            return self._projects[directory]
        if entry.directories:
            return self._projects[entry.directories[0]]
        if entry.folder not in self._of_folder:
            self._of_folder[entry.folder] = self._named_by(entry.folder)
        return self._of_folder[entry.folder]

    def _named_by(self, folder: str) -> str:
        """The one known project that the folder can be named after, or else the name itself."""
        name = folder.partition(_IN_A_WORKTREE)[0] or folder
        fitting = {
            project
            for directory, project in self._projects.items()
            if projects.is_folder_of(name, directory) or projects.is_folder_of(name, project)
        }
        return fitting.pop() if len(fitting) == 1 else name
