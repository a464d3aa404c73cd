"""Words the notice before the cache expires, and the question that holds a prompt."""

from __future__ import annotations

from ctxcore.display import advising, formats, segments
from ctxcore.display import mod_words as phrases
from ctxcore.display.words import Words
from ctxcore.live import advice

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctxcore.live.reading import Reading

CANCEL = "cancel"


def notice(reading: Reading, is_asking: bool) -> str:
    say = Words(reading.config.language)
    stake = say(
        phrases.AT_STAKE if reading.cold_usd else phrases.AT_STAKE_UNPRICED,
        time=formats.duration(reading.cache.seconds_left or 0),
        size=_size(reading),
        cost=advising.rewrite_cost(reading, say),
    )
    if is_asking:
        return f"{say(phrases.WAITING)} {stake}"
    compact = advice.of(reading).compact
    if not compact.saves:
        return stake
    leaving = phrases.LEAVING if compact.now_usd else phrases.LEAVING_UNPRICED
    return f"{stake} {say(leaving, cost=advising.whole_price(reading, compact))}"


def question(reading: Reading) -> str:
    say = Words(reading.config.language)
    return say(phrases.QUESTION, size=_size(reading), cache=segments.cache_part(reading, say).text)


def choices(reading: Reading) -> dict[str, str]:
    """Each answer by its label. A fresh start that would be no smaller is not offered."""
    say = Words(reading.config.language)
    advised = advice.of(reading)
    answers = {
        _label(reading, option, say): option.name
        for option in advised.options
        if option.saves or option.name == advice.CONTINUE
    }
    if advised.action == advice.UNDO:
        answers[say(phrases.KEEP_IT_TO_UNDO)] = CANCEL
    elif len(answers) == 1:  # the client would fill the list up with "Yes" or "No"
        answers[say(phrases.KEEP_IT)] = CANCEL
    return answers


def _label(reading: Reading, option: advice.Option, say: Words) -> str:
    choice = say(phrases.CHOICES[option.name])
    if option.now_usd is None:
        return choice
    later = advising.usd(reading, option.later_usd)
    now = advising.whole_price(reading, option)
    return say(phrases.PRICED, choice=choice, now=now, later=later)


def _size(reading: Reading) -> str:
    return formats.tokens(reading.context or 0, reading.estimated)
