"""Whole histories in which one lever of `tune` clearly pays."""

from tests.chat import DAY, MINUTE, OPUS

FLOOR = 30_000
SMALL = range(FLOOR, 90_001, 5_000)


def work(chat, ago, contexts, ttl, pause=20, model=OPUS):
    """One turn per context, each answered as the real cache would."""
    cached = 0
    is_warm = pause < {"5m": 5 * MINUTE, "1h": 60 * MINUTE}[ttl]
    for number, context in enumerate(contexts):
        write = context - 3 - (cached if is_warm else 0)
        chat.turn(context, ago - number * pause, write=write, ttl=ttl, model=model)
        cached = context - 3
    return chat


def compact_automatically(chat, ago):
    metadata = {"trigger": "auto", "postTokens": 3000}
    chat.system("compact_boundary", ago, parentUuid=None, compactMetadata=metadata)


def long_chats(home, count=5, ttl="1h", pause=20, **options):
    """They grow to 350k, so that compacting sooner pays."""
    contexts = range(FLOOR, 350_001, 2_000)
    for number in range(count):
        work(home.chat(f"long-{number}"), (number + 2) * DAY, contexts, ttl, pause, **options)


def small_chats(home, ttl, pause, count=10):
    for number in range(count):
        work(home.chat(f"small-{number}"), (number + 2) * DAY, SMALL, ttl, pause)


def subagents(home, ttl, pause, count=5, contexts=SMALL):
    for number in range(count):
        parent = home.chat(f"parent-{number}").begin(ago=2 * DAY, floor=FLOOR)
        path = parent.path.with_suffix("") / f"subagents/agent-{number}.jsonl"
        agent = type(parent)(path, parent.session, parent.cwd, side=True)
        work(agent, 2 * DAY, contexts, ttl, pause)
