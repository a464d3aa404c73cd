"""The price table, id spellings and the user's own prices."""

import json
from datetime import datetime, timezone

import pytest

from ctxcore import models, prices
from tests.chat import NOW

TABLE = prices.Prices()


def at(day):
    return datetime.fromisoformat(day).replace(tzinfo=timezone.utc).timestamp()


def per_million(rates):
    found = rates.plain, rates.write_5m, rates.write_1h, rates.read, rates.output
    return pytest.approx([price * 1e6 for price in found])


@pytest.mark.parametrize(
    ("spelling", "name"),
    [
        ("claude-opus-5-5[1m]", "opus-5-5"),
        ("claude-haiku-4-5-20251001", "haiku-4-5"),
        ("claude-opus-4-20250514", "opus-4"),
        ("claude-opus-4-0", "opus-4"),
        ("claude-3-5-haiku-20241022", "3-5-haiku"),
        ("anthropic.claude-opus-5-5", "opus-5-5"),
        ("us-gov.anthropic.claude-sonnet-4-5-20250929-v1:0", "sonnet-4-5"),
        ("global.anthropic.claude-opus-4-6-v1[1m]", "opus-4-6"),
        ("claude-sonnet-4-5@20250929", "sonnet-4-5"),
        ("claude-opus-5-5@default", "opus-5-5"),
        ("anthropic/claude-opus-5.5", "opus-5-5"),
        ("anthropic/claude-4.7-opus-20260416", "opus-4-7"),
        ("anthropic/claude-4.5-sonnet:thinking", "sonnet-4-5"),
        ("Claude-Sonnet-3.7", "3-7-sonnet"),
        ("databricks-claude-opus-4-6", "opus-4-6"),
        ("claude-sonnet-4-5-2025-09-29", "sonnet-4-5"),
        ("claude_opus_4_5-latest", "opus-4-5"),
    ],
)
def test_every_spelling_finds_its_row(spelling, name):
    assert models.canonical(spelling) == "claude-" + name
    assert TABLE.rates(spelling, 0, NOW)


@pytest.mark.parametrize(
    "model", ["claude-opus-5-7", "claude-opus-5-5-mini", "claude-", "gpt-5", ""]
)
def test_an_unknown_model_gets_no_neighbours_price(model):
    assert TABLE.rates(model, 0, NOW) is None


def test_an_unknown_model_is_shown_in_tokens(home, chat):
    chat.turn(250_000, model="claude-opus-9", ago=5)
    assert home.line(chat) == "250k · 7.1x · cache 4m left · 250k tokens/request"
    assert home.line(chat, later=600).endswith("rewrite 250k tokens")
    assert "$" not in home.hook(chat, later=600)


@pytest.mark.parametrize(
    ("model", "options", "row"),
    [
        ("fable-5-2", {}, [8, 10, 16, 0.2, 40]),
        ("opus-5-6", {"fast": True}, [8, 10, 16, 0.4, 40]),
        ("opus-5-6", {"fast": True, "us_only": True}, [8.8, 11, 17.6, 0.44, 44]),
        ("sonnet-5-6", {"fast": True}, [2, 2.5, 4, 0.1, 10]),
        ("opus-4-8", {"fast": True, "when": at("2026-11-30")}, [10, 12.5, 20, 1, 50]),
        ("opus-4-8", {"fast": True, "when": at("2026-12-01")}, [5, 6.25, 10, 0.5, 25]),
        ("mythos-preview", {}, [25, 31.25, 50, 2.5, 125]),
        ("opus-4-5", {"us_only": True}, [5, 6.25, 10, 0.5, 25]),
        ("haiku-5-5", {"context": 100_001}, [0.5, 0.625, 1, 0.05, 2.5]),
        ("sonnet-5-5", {"when": at("2026-10-06")}, [2, 2.5, 4, 0.2, 10]),
        ("sonnet-5-5", {"when": at("2026-10-07")}, [2, 2.5, 4, 0.1, 10]),
        ("opus-4-6", {"when": at("2026-03-12"), "context": 200_001}, [10, 12.5, 20, 1, 37.5]),
        ("opus-4-6", {"when": at("2026-03-13"), "context": 200_001}, [5, 6.25, 10, 0.5, 25]),
    ],
)
def test_rates(model, options, row):
    assert row == per_million(
        TABLE.rates("claude-" + model, **{"context": 0, "when": NOW, **options})
    )


@pytest.mark.parametrize(("ttl", "usd"), [("1h", 12), ("5m", 7.5)])
def test_a_rewrite_is_priced_by_its_ttl(home, chat, ttl, usd):
    chat.turn(2_000_000, model="claude-sonnet-4-6", ttl=ttl)
    assert home.read(chat).cold_usd == pytest.approx(usd)


def test_users_can_price_a_model_or_one_spelling_of_it(home, chat):
    own = {
        "local": {"input": 1, "cache_read": 0.5},
        "us.anthropic.claude-opus-5-6": {"input": 4.4, "cache_read": 0.22},
    }
    home.state.mkdir()
    (home.state / "prices.json").write_text(json.dumps(own), encoding="utf-8-sig")
    assert home.read(chat.turn(200_000, model="local")).warm_usd == pytest.approx(0.1)
    assert home.read(
        chat.turn(200_000, model="us.anthropic.claude-opus-5-6")
    ).cold_usd == pytest.approx(1.1)
    assert home.read(chat.turn(200_000)).cold_usd == pytest.approx(1)
    assert home.json("audit")["unpriced_models"] == {}


@pytest.mark.parametrize("entry", [{"input": 1}, {"input": "1", "cache_read": 1}, {"imput": 1}, 3])
def test_a_bad_price_file_is_named(home, chat, entry):
    home.write_settings({"local": entry}, home.state / "prices.json")
    ran = home.cli("status")
    assert ran.status == 1 and "prices.json: local" in ran.err
    assert home.line(chat).startswith("35k")


@pytest.mark.parametrize(
    "content", [None, b"", b'{"claude-opus-5-6": {"input": 40,}}', b"\xff\xfe{\0"]
)
def test_own_prices_that_cannot_be_read_make_every_price_an_estimate(home, chat, content):
    path = home.root / "prices.json"
    if content is not None:
        path.write_bytes(content)
    env = {"CTX_GUARD_PRICES": str(path)}
    assert home.line(chat.turn(250_000), **env).endswith(" ~$0.05/request")
    assert home.line(chat, later=600, **env).endswith("rewrite ~$1.25")
    assert "(~$0.05 a request)" in home.hook(chat, env=env)
    assert "prices.json" in home.log()


# Where genai-prices 0.4.2 is known to differ. It also ignores US residency.
NOT_IN_GENAI = {"claude-mythos-5", "claude-mythos-5-1", "claude-mythos-preview"}
DIFFERENT = {
    ("claude-sonnet-5-5", "2026-03-01"),  # it lacks the read price before 2026-10-07
    ("claude-sonnet-4-5", prices.CHECKED),  # it keeps the surcharge of the ended 1M beta
}


@pytest.mark.parametrize("day", ["2026-03-01", prices.CHECKED])
@pytest.mark.parametrize("model", sorted(prices.LIST.keys() - NOT_IN_GENAI))
def test_the_table_agrees_with_genai_prices(model, day):
    genai = pytest.importorskip("genai_prices")
    ours, theirs = [], []
    for read in 50_000, 150_000, 250_000:
        used = genai.Usage(
            input_tokens=read + 9000,
            cache_read_tokens=read,
            cache_write_tokens=8000,
            output_tokens=700,
        )
        when = datetime.fromtimestamp(at(day), timezone.utc)
        price = genai.calc_price(used, model, provider_id="anthropic", genai_request_timestamp=when)
        theirs.append(float(price.total_price))
        rates = TABLE.rates(model, read + 9000, at(day))
        ours.append(
            1000 * rates.plain + 8000 * rates.write_5m + read * rates.read + 700 * rates.output
        )
    assert (ours == pytest.approx(theirs)) == ((model, day) not in DIFFERENT)
