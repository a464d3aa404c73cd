"""Words the notice before the cache expires, and the question that holds a prompt."""

from __future__ import annotations

from ctxcore.claude import projects
from ctxcore.display import advising, formats, segments
from ctxcore.display import mod_words as phrases
from ctxcore.display.words import Words
from ctxcore.live import advice

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ctxcore.live.reading import Reading

CANCEL = "cancel"


def notice_title(reading: Reading, directory: str) -> str:
    say = Words(reading.config.language)
    project = formats.printable(projects.shown_name(directory, reading.config.home))
    time = formats.duration(reading.cache.seconds_left or 0)
    return say(phrases.NOTICE_TITLE, project=project, time=time)


def notice(reading: Reading, is_asking: bool) -> str:
    say = Words(reading.config.language)
    phrase = phrases.AT_STAKE if reading.cold_usd else phrases.AT_STAKE_UNPRICED
    stake = say(phrase, size=_size(reading), cost=advising.rewrite_cost(reading, say))
    if is_asking:
        return f"{say(phrases.WAITING)} {stake}"
    compact = advice.of(reading).compact
    if not compact.saves:
        return stake
    leaving = phrases.LEAVING if compact.now_usd else phrases.LEAVING_UNPRICED
    return f"{stake} {say(leaving, cost=_whole_price(reading, compact))}"


def question(reading: Reading) -> str:
    say = Words(reading.config.language)
    return say(phrases.QUESTION, size=_size(reading), cache=segments.cache_part(reading, say).text)


def choices(reading: Reading) -> dict[str, str]:
    """The label of each answer. A fresh start that would be no smaller is not offered."""
    say = Words(reading.config.language)
    labels = {
        option.name: _label(reading, option, say)
        for option in advice.of(reading).options
        if option.saves or option.name == advice.CONTINUE
    }
    if len(labels) == 1:  # the client would fill the list up with "Yes" or "No"
        labels[CANCEL] = say(phrases.KEEP_IT)
    return labels


def _label(reading: Reading, option: advice.Option, say: Words) -> str:
    choice = say(phrases.CHOICES[option.name])
    if option.now_usd is None:
        return choice
    later = advising.usd(reading, option.later_usd)
    return say(phrases.PRICED, choice=choice, now=_whole_price(reading, option), later=later)


def _whole_price(reading: Reading, option: advice.Option) -> str:
    """With what the model then spends on reading things again, which can only be estimated."""
    if not option.reread_usd:
        return advising.usd(reading, option.now_usd)
    return formats.estimate(formats.usd((option.now_usd or 0) + option.reread_usd), True)


def _size(reading: Reading) -> str:
    return formats.tokens(reading.context or 0, reading.estimated)
