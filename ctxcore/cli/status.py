"""`status`: the reading of one conversation, and where each number came from."""

from __future__ import annotations

import argparse
import os
import time

from ctxcore import prices
from ctxcore.claude import projects
from ctxcore.claude.transcript import Transcript
from ctxcore.cli.invocation import Invocation
from ctxcore.cli.options import add_json
from ctxcore.display import formats, messages, segments
from ctxcore.display.words import Words
from ctxcore.errors import UserError
from ctxcore.jsonio import Object
from ctxcore.live import advice, autocompact, cache, growth
from ctxcore.live.conversation import Conversation
from ctxcore.live.reading import Reading
from ctxcore.render.plain import print_json, print_table, rounded, usd

_SHOWN = 6
_FLOOR_LEVER = "shorten CLAUDE.md and drop unused MCP servers; see `ctxcore floor`"
_LEVERS = {
    growth.START: _FLOOR_LEVER,
    growth.SUMMARY: _FLOOR_LEVER,
    growth.EARLIER: "",
    growth.REPLIES: "ask for edits, not whole files; lower /effort",
    growth.PROMPTS: "point to a file instead of pasting it",
    "Bash": "filter the output (grep, tail, or a PreToolUse hook)",
    "Agent": "ask subagents for shorter reports",
    "Task": "ask subagents for shorter reports",
    "Edit": "",
    "Write": "",
}
_OTHER_LEVER = "hand this work to a subagent, which returns only a summary"
_SAY = Words("en")


def add_options(command: argparse.ArgumentParser) -> None:
    command.add_argument("--transcript", metavar="FILE", help="read this file instead")
    add_json(command)


def run(args: argparse.Namespace, invocation: Invocation) -> int:
    config = invocation.config(draws_line=True)
    path = os.path.abspath(args.transcript) if args.transcript else _latest(invocation)
    with Transcript(path) as file:
        grown = growth.measure(file)
    payload = {"transcript_path": path, "workspace": {"project_dir": invocation.directory}}
    conversation = Conversation(payload, config, invocation.now)
    if conversation.problems:
        raise UserError(conversation.problems[0])
    if conversation.reading.compacted or grown.context > (conversation.reading.context or 0):
        # The transcript does not show a compaction's result, or a rewind, until the next reply.
        grown = growth.Growth()
    if args.json:
        print_json(_as_json(conversation, grown))
    else:
        _print(conversation, grown)
    return 0


def _latest(invocation: Invocation) -> str:
    for path in projects.recent(invocation.config_dir, invocation.directory):
        if os.path.isfile(path) and os.path.getsize(path):
            return path
    raise UserError(
        f"no conversation for {invocation.directory} in {invocation.config_dir}/projects;"
        " try `chats`, or --transcript FILE"
    )


def reading_json(reading: Reading) -> Object:
    return {
        "context": reading.context,
        "context_estimated": reading.estimated,
        "floor": reading.floor,
        "x_factor": rounded(reading.x_factor, 3),
        "model": reading.model,
        "cache": {
            "state": reading.cache.state,
            "cause": reading.cache.cause,
            "ttl_seconds": reading.cache.ttl,
            "age_seconds": rounded(reading.cache.age, 3),
            "expires_at": rounded(reading.cache.expires_at, 3),
        },
        "warm_usd": rounded(reading.warm_usd),
        "cold_usd": rounded(reading.cold_usd),
    }


def _as_json(conversation: Conversation, grown: growth.Growth) -> Object:
    reading = conversation.reading
    options = [
        {**vars(option), "now_usd": rounded(option.now_usd), "later_usd": rounded(option.later_usd)}
        for option in advice.options(reading)
    ]
    return {
        **reading_json(reading),
        "auto_compact_at": autocompact.threshold(reading, conversation.project_dir),
        "options": options,
        "growth": {
            "by_source": [
                {"source": source, "tokens": tokens, "lever": _LEVERS.get(source, _OTHER_LEVER)}
                for source, tokens in grown.by_source.most_common()
            ],
            "largest_jumps": [jump._asdict() for jump in grown.jumps[:_SHOWN]],
            "dropped": grown.dropped,
        },
        "transcript": conversation.path,
        "sources": {name: source for name, _, source in _explained(conversation)},
    }


def _print(conversation: Conversation, grown: growth.Growth) -> None:
    print(formats.printable(conversation.path), end="\n\n")
    print_table(_explained(conversation))
    if options := advice.options(conversation.reading):
        print()
        _print_options(options)
    if grown.jumps:
        _print_growth(grown)


def _explained(conversation: Conversation) -> list[tuple[str, str, str]]:
    """Name, value and source of each number."""
    reading = conversation.reading
    rows = [
        ("context", *_context(conversation)),
        ("floor", f"{reading.floor:,}", _floor_source(reading)),
    ]
    if not reading.context:
        return rows
    surcharged = reading.x_factor != reading.context / reading.floor
    how = "context / floor" + ", times the long-context surcharge" * surcharged
    rows += [
        ("x-factor", formats.factor(reading.x_factor or 0), how + "; the cost of re-reading only"),
        ("model", reading.model or "unknown", _price_source(reading)),
        ("cache", *_cache(reading)),
        ("warm", usd(reading.warm_usd), "the next request's input, read from the cache"),
        ("cold", usd(reading.cold_usd), "at most, if all of it is written again"),
    ]
    if limit := autocompact.threshold(reading, conversation.project_dir):
        rows.append(
            ("auto-compact", f"{limit:,}", "from the client's version, window and settings")
        )
    return rows


def _context(conversation: Conversation) -> tuple[str, str]:
    reading = conversation.reading
    if not reading.context:
        return "unknown", "the main conversation has no request yet"
    if reading.compacted:
        recorded = "recorded" if reading.facts.get("summary") else "typical"
        return f"~{reading.context:,}", f"an estimate: the floor plus the {recorded} summary"
    if reading.context != conversation.on_disk.get("context"):
        return f"{reading.context:,}", "what the client last told the status line"
    return f"{reading.context:,}", "input + cache write + cache read of the last request"


def _floor_source(reading: Reading) -> str:
    if reading.config.floor:
        return "CTX_GUARD_FLOOR"
    if samples := reading.start.samples:
        return f"median first request of {samples} recent conversation{'s' * (samples > 1)}"
    return "the default: this project has no clean first request yet"


def _price_source(reading: Reading) -> str:
    config, model = reading.config, reading.model or ""
    if model in config.prices.own or prices.canonical(model) in config.prices.own:
        return f"priced by {config.prices_path}"
    if reading.rates(0):
        return f"list prices of {prices.CHECKED}"
    return f"no price known; add one to {config.prices_path}"


def _cache(reading: Reading) -> tuple[str, str]:
    found = reading.cache
    ttl = f"TTL {formats.duration(found.ttl)}" if found.ttl else "TTL not recorded"
    age = "at an unknown time" if found.age is None else f"{formats.duration(found.age, True)} ago"
    if found.state == cache.OFF:
        return found.state, "the last request used no cache"
    return segments.cache_text(reading, _SAY).removeprefix("cache "), f"{ttl}; last renewed {age}"


def _print_options(options: list[advice.Option]) -> None:
    rows = [("option", "context", "now", "each later", "pays off")]
    for option in options:
        carry_on = option.name == advice.CONTINUE
        payback = {None: "-", 1: "at once"}.get(option.payback, f"in {option.payback} requests")
        rows.append(
            (
                option.name if carry_on else "/" + option.name,
                formats.tokens(option.context, estimated=not carry_on),
                usd(option.now_usd),
                usd(option.later_usd),
                payback if carry_on or option.saves else "saves next to nothing",
            )
        )
    print_table(rows, right=(1, 2, 3))
    print(messages.verdict(options, _SAY))


def _print_growth(grown: growth.Growth) -> None:
    print("\nWhat made it heavy")
    rows = [
        (source, formats.tokens(tokens), _LEVERS.get(source, _OTHER_LEVER))
        for source, tokens in grown.by_source.most_common(_SHOWN)
    ]
    if grown.dropped:
        rows.append(("cleared by the client", "-" + formats.tokens(grown.dropped), ""))
    print_table(rows, right=(1,), indent="  ")
    print("\nLargest jumps")
    jumps = [
        ("+" + formats.tokens(size), source, time.strftime("%Y-%m-%d %H:%M", time.localtime(when)))
        for size, source, when in grown.jumps[:3]
    ]
    print_table(jumps, right=(0,), indent="  ")
