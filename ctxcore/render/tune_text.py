"""`tune` in the terminal."""

from __future__ import annotations

from ctxcore.audit import findings, overrides
from ctxcore.audit.overrides import Override
from ctxcore.audit.savings_figures import Finding, Savings, Setting
from ctxcore.display.formats import usd
from ctxcore.render import tune_words
from ctxcore.render.screen import Part, Screen

_INDENT = 2


class View:
    """`period` follows a count in a sentence: "over 30 days", "in all history"."""

    def __init__(
        self, savings: Savings, period: str, obstacles: list[Override], has_unpriced: bool
    ) -> None:
        self._savings = savings
        self._period = period
        self._obstacles = obstacles
        self._has_unpriced = has_unpriced
        self._screen = Screen()

    def show(self, notes: list[str], apply_command: str | None) -> None:
        """There is no command where the advice is for some projects only."""
        savings = self._savings
        self._advice()
        if overrides.applicable(savings, self._obstacles):
            if apply_command:
                self._paragraph((apply_command, "bold cyan"), indent=_INDENT)
            else:
                self._paragraph(tune_words.FOR_ONE_PROJECT)
        self._cost_in_detail()
        if savings.enough_history:
            self._not_chosen()
        self._findings("Habits, each by itself", findings.habits(savings))
        self._findings("Where the money went", findings.about_subagents(savings))
        if savings.enough_history:
            self._paragraph((tune_words.basis(savings, self._period), "dim"))
        self._screen.notes(notes)

    def show_applied(self, changes: list[str], notes: list[str]) -> None:
        self._advice()
        self._cost_in_detail()
        self._screen.say()
        for line in changes:
            print(line)  # unwrapped, as it holds a path
        self._screen.say(tune_words.APPLIED if changes else "Nothing was changed.")
        self._screen.notes(notes)

    def _paragraph(self, part: Part, indent: int = 0) -> None:
        self._screen.say()
        self._screen.say(part, indent=indent)

    def _advice(self) -> None:
        savings = self._savings
        self._screen.say((tune_words.headline(savings, self._period), "bold"))
        if not savings.enough_history:
            self._screen.say(tune_words.basis(savings, self._period, self._has_unpriced))
        if savings.recommended:
            self._levers()
        for sentence in tune_words.obstacles(self._obstacles):
            self._paragraph((sentence, "yellow"), indent=_INDENT)

    def _levers(self) -> None:
        levers = self._savings.recommended
        names = _padded([lever.setting.value for lever in levers])
        values = _padded([str(lever.value) for lever in levers])
        reasons = _padded([tune_words.why(lever, self._savings) for lever in levers])
        amounts = _amounts([lever.saving_usd for lever in levers])
        self._screen.say()
        for lever, name, value, reason, amount in zip(levers, names, values, reasons, amounts):
            setting = f"{name}  {value}  "
            self._screen.say(
                (setting, "bold"), reason, "  ", (amount, "bold green"), indent=_INDENT
            )
            self._screen.say((tune_words.side_effects(lever), "dim"), indent=2 * _INDENT)
        if len(levers) > 1:
            self._screen.say((tune_words.EACH_ALONE, "dim"), indent=_INDENT)

    def _cost_in_detail(self) -> None:
        if tune_words.compacts_sooner(self._savings):
            self._paragraph(tune_words.LOSES_DETAIL)

    def _not_chosen(self) -> None:
        self._screen.heading("Also tried")
        changed = {lever.setting for lever in self._savings.recommended}
        for setting in Setting:
            results = tune_words.not_chosen(self._savings, setting)
            if setting not in changed:
                self._screen.say(f"{setting.value}: leave it as it is", indent=_INDENT)
            elif results and setting is Setting.WINDOW:
                self._screen.say(setting.value, indent=_INDENT)
            else:
                continue  # of two TTLs, the other is the one to give up
            for result in results:
                self._screen.say((result, "dim"), indent=2 * _INDENT)

    def _findings(self, title: str, listed: list[Finding]) -> None:
        if listed:
            self._screen.heading(title)
        for finding, amount in zip(listed, _amounts([finding.usd for finding in listed])):
            style = "bold green" if finding.is_saving else "bold"
            self._screen.say((amount, style), "  ", finding.what, indent=_INDENT)
            self._screen.say((finding.change, "dim"), indent=_INDENT + len(amount) + 2)


def _padded(texts: list[str]) -> list[str]:
    width = max(map(len, texts))
    return [text.ljust(width) for text in texts]


def _amounts(figures: list[float]) -> list[str]:
    texts = [usd(figure) for figure in figures]
    width = max(map(len, texts), default=0)
    return [text.rjust(width) for text in texts]
