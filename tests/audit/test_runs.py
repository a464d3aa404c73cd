"""The sums and the CSV take requests together. These hold both to one request at a time."""

import csv
import io
from collections import Counter
from datetime import datetime, timezone

import msgspec
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ctxcore.audit import days, summary, tally
from ctxcore.audit.in_effect import InEffect
from ctxcore.audit.selection import EVERYTHING
from ctxcore.index.rows import Row
from ctxcore.prices import Prices
from tests.chat import NOW, OPUS
from tests.test_properties import seeded

HAIKU = "claude-haiku-5-5"  # costs more above 100k
SONNET = "claude-sonnet-5-5"  # became cheaper at this midnight:
PRICE_CUT = datetime(2026, 10, 7, tzinfo=timezone.utc).timestamp()
CHANGES = [
    *[{}] * 12,
    *({"model": model} for model in (OPUS, HAIKU, SONNET, "unknown")),
    *({name: value} for name in ("fast", "us_only", "side", "foreign") for value in (False, True)),
    *({"purpose": purpose} for purpose in ("", "compact")),
    *({"searches": count} for count in (0, 2)),
    *({"directory": directory} for directory in ("/a", "/b")),
]
steps = st.tuples(
    st.sampled_from([0, 1, 49_999, 50_000, -50_000]),
    st.sampled_from([1, 200, 299, 301, 700, -400]),
    st.sampled_from(CHANGES),
)


def rows_of(model, script):
    row = Row("", model, "", "", False, False, 300, 0, 50_000, 0, 0, 100, PRICE_CUT - 600)
    for growth, seconds, changes in script:
        context = max(row.context + growth, 0)
        read = min(row.context, context)
        when = row.ended + seconds
        counts = {"read": read, "write": context - read}
        row = msgspec.structs.replace(row, **counts, started=when, ended=when, **changes)
        yield row


def spend_in(cells):
    spend = Counter()
    for cell in cells:
        for name, value in msgspec.structs.asdict(cell.tally).items():
            spend[cell.model, cell.band, cell.side, cell.purpose, name] += value
    return dict(spend)


@seeded(300)
@given(model=st.sampled_from([OPUS, HAIKU, SONNET]), script=st.lists(steps, max_size=25))
def test_each_day_holds_what_its_requests_add_up_to(model, script):
    rows = list(rows_of(model, script))
    basis = summary.Basis(Prices(), InEffect())
    by_day = {}
    for row in rows:
        if not row.foreign:
            by_day.setdefault((days.local_day(row.ended), row.directory), []).append(row)
    summed = summary.days_of(rows, basis, EVERYTHING)
    assert {(day.day, day.directory) for day in summed} == set(by_day)
    for day in summed:
        own = by_day[day.day, day.directory]
        times = [row.ended for row in own]
        cells = [cell for row in own for cell in tally.cells_of(row, basis.prices)]
        assert spend_in(day.cells) == pytest.approx(spend_in(cells))
        assert (day.first, day.last) == (min(times), max(times))
        assert set(day.slots) == {when // summary.SLOT for when in times}
        assert day.peak == max(row.context if row.in_chat else 0 for row in own)


def test_each_row_of_the_csv_has_the_price_of_its_own_size_day_and_region(home):
    chat = home.chat()
    ago = NOW - PRICE_CUT
    plain = {"write": 0, "output": 0, "input_tokens": 0}
    for context in 100_000, 100_001:
        chat.reply(context + 3, ago + 9, model=HAIKU, **plain)
    for seconds_left in 1, 0:
        chat.reply(1_000_003, ago + seconds_left, model=SONNET, **plain)
    chat.reply(1_000_003, ago - 1, model=SONNET, inference_geo="us", **plain)
    rows = csv.DictReader(io.StringIO(home.cli("audit", "--all", "--csv").out))
    assert [float(row["usd"]) for row in rows] == [0.001, 0.00500005, 0.2, 0.1, 0.11]


def test_the_csv_has_no_tables_to_choose_from(home, chat):
    ran = home.cli("audit", "--csv", "--by", "day")
    assert (ran.status, ran.out) == (1, "") and "--by" in ran.err
