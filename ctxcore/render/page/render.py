"""Writes the audit as one HTML file that needs nothing else and may request nothing."""

from __future__ import annotations

import base64
import hashlib
from functools import partial
from pathlib import Path

import jinja2
from markupsafe import Markup

from ctxcore import __version__, files
from ctxcore.audit.figures import Report
from ctxcore.audit.floor_figures import Step
from ctxcore.audit.replay.scenarios import FLOOR_CUT
from ctxcore.config import Config
from ctxcore.display import formats
from ctxcore.errors import UserError
from ctxcore.live import cache
from ctxcore.render import audit_words, comparison_words, floor_words, tune_words
from ctxcore.render.page import bundling, fitting, limits, numbers, packing, words

LARGEST = 2_950_000  # bytes; under 3 MB with the sentence on what was left out

FOLDER = Path(__file__).parent
_STYLES = ("theme", "page", "cards", "controls", "tables", "charts", "narrow", "print")


def write(path: str, report: Report, config: Config) -> None:
    # The file is replaced, not written to, and that must not happen to a device or a pipe.
    if Path(path).exists() and not Path(path).is_file():
        raise UserError(f"{path} is not a regular file; --html takes a name such as audit.html")
    files.replace(path, page(report, config).encode())


def page(report: Report, config: Config) -> str:
    environment = _environment(report, config)
    if not (report.slices and report.slices.spend):
        return environment.get_template("empty.html").render(policy=_policy([]))
    library = f"/*\n{_asset('vendor/LICENSE-d3')}*/\n{_asset('vendor/d3.min.js')}"
    program = bundling.joined(FOLDER / "scripts")
    where = words.Positions(report)
    windows = limits.drawn(report.limits or [])
    filled = partial(
        environment.get_template("page.html").render,
        policy=_policy([library, program]),
        library=Markup(library),
        program=Markup(program),
        packed_words=packing.readable(words.of(report, where, config.home)),
        packed_numbers=packing.compressed(
            numbers.of(report, report.slices, windows, where, config)
        ),
        limit_names=sorted({window.name for window in windows}),
        limits_left_out=limits.left_out(report.limits or [], windows),
    )
    room = LARGEST - len(filled(packed_timelines="", left_out="").encode())
    fitted = fitting.fitted(report.timelines or [], where, room)
    return filled(packed_timelines=fitted.packed, left_out=fitting.left_out(fitted.timelines))


def _asset(name: str) -> str:
    return (FOLDER / name).read_text(encoding="utf-8")


def _policy(scripts: list[str]) -> str:
    """Only these very scripts run, and nothing is fetched."""
    digests = (base64.b64encode(hashlib.sha256(one.encode()).digest()) for one in scripts)
    allowed = " ".join(f"'sha256-{digest.decode()}'" for digest in digests) or "'none'"
    return (
        f"default-src 'none'; script-src {allowed}; style-src 'unsafe-inline';"
        " img-src data:; base-uri 'none'; form-action 'none'"
    )


def _plain(value: object) -> object:
    """Escaping leaves control characters and direction overrides alone."""
    if isinstance(value, str) and not isinstance(value, Markup):
        return formats.printable(value)
    return value


def _largest_first(steps: list[Step]) -> list[Step]:
    return sorted(steps, key=lambda step: -abs(step.tokens))


def _environment(report: Report, config: Config) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(FOLDER / "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=_plain,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(
        usd=formats.usd,
        tokens=formats.tokens,
        percent=formats.percent,
        number="{:,}".format,
        counted=audit_words.counted,
        size=floor_words.size,
        move=floor_words.move,
        largest_first=_largest_first,
        item_name=partial(floor_words.item_name, home=config.home),
    )
    environment.globals.update(
        report=report,
        config=config,
        version=__version__,
        floor_cut=FLOOR_CUT,
        large_rebuild=cache.LARGE_REBUILD,
        style=Markup("\n".join(_asset(f"styles/{name}.css") for name in _STYLES)),
        audit_words=audit_words,
        comparison_words=comparison_words,
        floor_words=floor_words,
        tune_words=tune_words,
    )
    return environment
