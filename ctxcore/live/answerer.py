"""Which model will answer the next request.

The client names the model that it asks for. A gateway may know that name as an alias, and a
proxy may put another vendor's model in its place, so the replies are trusted over the name.
"""

from __future__ import annotations

from ctxcore import models
from ctxcore.live.facts import Facts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctxcore.claude.last_request import Tail


def resolve(known: Facts, tail: Tail, chosen_before: str) -> Facts:
    """`chosen_before` is the name that was chosen before the last reply came, if that was seen."""
    chosen = known.chosen
    answered = tail.request.model
    if not (chosen and answered):
        return Facts(model=chosen or answered)
    if models.same(chosen, answered):
        return Facts(model=chosen, alias="" if models.is_claude(chosen) else chosen)
    # Old clients do not record what they asked for.
    asked_as = tail.asked_as or chosen_before or known.alias
    if not asked_as and not tail.since.model and not _both_are_claudes(chosen, answered):
        asked_as = chosen
    if models.same(chosen, asked_as):
        return Facts(model=answered, alias=chosen)
    if _is_substituted(asked_as or chosen, answered):
        # The user has switched, but the proxy may well answer with the same model again.
        return Facts(model=answered, model_unsure=True, alias=asked_as)
    return Facts(model=chosen, alias=known.alias or chosen_before)


def _both_are_claudes(chosen: str, answered: str) -> bool:
    return models.is_claude_version(chosen) and models.is_claude(answered)


def _is_substituted(asked_as: str, answered: str) -> bool:
    return models.is_claude(asked_as) and not models.is_claude(answered)
