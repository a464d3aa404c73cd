"""What the latest conversations tell about the client and the models in use."""

from __future__ import annotations

from itertools import islice
from typing import NamedTuple

from ctxcore.claude import conversations, records, requests
from ctxcore.claude.transcript import Transcript

_CHATS = 10
_RECORDS = 200


class RecentChats(NamedTuple):
    client_version: tuple[int, ...]  # empty if no conversation says
    models: list[str]
    last_reply: float  # 0 if there is none


def read(config_dir: str) -> RecentChats:
    paths = conversations.newest_first(config_dir)[:_CHATS]
    latest = [request for request in map(_last_request, paths) if request]
    versions = (records.version_tuple(request.version) for request in latest)
    models = {request.model for request in latest if request.model}
    last_reply = max((request.ended for request in latest), default=0)
    return RecentChats(next(filter(None, versions), ()), sorted(models), last_reply)


def _last_request(path: str) -> requests.Request | None:
    try:
        with Transcript(path) as file:
            for _, record in islice(file.backwards(file.size), _RECORDS):
                if request := requests.of_main_chat(record):
                    return request
    except OSError:  # deleted meanwhile, or not ours to read
        return None
    return None
