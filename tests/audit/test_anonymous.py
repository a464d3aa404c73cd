"""`--anonymous` hides whatever is not known to be safe."""

import enum
import typing

import msgspec
import pytest

from ctxcore.audit.anonymous import Anonymiser
from ctxcore.audit.figures import Report
from ctxcore.audit.names import Diagnosis, Model, Name, Own, Project, Title, Version


def leaves(kind, path):
    """Each type that is no container, with the way to it."""
    if typing.get_origin(kind) in (list, dict, tuple, typing.Union):
        for inner in typing.get_args(kind):
            yield from leaves(inner, path)
    elif isinstance(kind, type) and issubclass(kind, msgspec.Struct):
        for field, inner in typing.get_type_hints(kind).items():
            yield from leaves(inner, f"{path}.{field}")
    else:
        yield path, kind


def test_every_text_in_the_report_says_whose_it_is():
    known = (Own, Name, enum.Enum, int, float, type(None))
    every = list(leaves(Report, "report"))
    assert ("report.floor_history.projects.current.parts.items.name", Name) in every
    assert [
        path for path, kind in every if not (isinstance(kind, type) and issubclass(kind, known))
    ] == []


def test_a_new_field_is_hidden_unless_it_is_marked_as_ours():
    class Row(msgspec.Struct):
        ours: Own
        forgotten: str
        by_project: dict
        title: Title

    row = Row(Own("expired"), "secret", {Project("a"): [Project("b"), Project("a"), 3]}, Title("x"))
    assert Anonymiser().report(row) == Row(
        "expired", "item 1", {"project 1": ["project 2", "project 1", 3]}, None
    )


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        (Model("acme/claude-opus-5-6"), "claude-opus-5-6"),
        (Model("acme-large"), "model 1"),
        (Version("2.1.358"), "2.1.358"),
        (Version("2.1.358-acme"), "version 1"),
        (Diagnosis("tools_changed"), "tools_changed"),
        (Diagnosis("acme gateway said no"), "diagnosis 1"),
    ],
)
def test_only_public_spellings_stay(name, shown):
    assert Anonymiser().name(name) == shown
