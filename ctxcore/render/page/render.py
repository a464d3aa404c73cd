"""Writes the audit as one HTML file that needs nothing else and may request nothing."""

from __future__ import annotations

import base64
import hashlib
import re
from functools import partial
from pathlib import Path

import jinja2
from markupsafe import Markup

from ctxcore import __version__, files
from ctxcore.audit.figures import Report
from ctxcore.claude import projects
from ctxcore.config import Config
from ctxcore.display import formats
from ctxcore.errors import UserError
from ctxcore.render import audit_words, floor_words
from ctxcore.render.page import charts

_FOLDER = Path(__file__).parent
_SCRIPTS = ("vendor/chart.umd.min.js", "page.js")


def write(path: str, figures: Report, config: Config) -> None:
    # The file is replaced, not written to, and that must not happen to a device or a pipe.
    if Path(path).exists() and not Path(path).is_file():
        raise UserError(f"{path} is not a regular file; --html takes a name such as audit.html")
    files.replace(path, page(figures, config).encode())


def page(figures: Report, config: Config) -> str:
    scripts = [_script(name) for name in _SCRIPTS]
    template = _environment(config).get_template("page.html")
    return template.render(
        report=figures,
        chats={row.conversation: row for row in figures.by_conversation},
        charts=charts.data(figures, config),
        config=config,
        policy=_policy(scripts),
        scripts=[Markup(script) for script in scripts],
        style=Markup(_asset("page.css")),
    )


def _asset(name: str) -> str:
    return (_FOLDER / name).read_text(encoding="utf-8")


def _script(name: str) -> str:
    # Developer tools would ask for the source map.
    return re.sub(r"(?m)^//# sourceMappingURL=.*$", "", _asset(name))


def _policy(scripts: list[str]) -> str:
    """Only these very scripts run, and nothing is fetched."""
    digests = (base64.b64encode(hashlib.sha256(one.encode()).digest()) for one in scripts)
    allowed = " ".join(f"'sha256-{digest.decode()}'" for digest in digests)
    return (
        f"default-src 'none'; script-src {allowed}; style-src 'unsafe-inline';"
        " img-src data:; base-uri 'none'; form-action 'none'"
    )


def _plain(value: object) -> object:
    """Escaping leaves control characters and direction overrides alone."""
    if isinstance(value, str) and not isinstance(value, Markup):
        return formats.printable(value)
    return value


def _environment(config: Config) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_FOLDER),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=_plain,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.filters.update(
        usd=formats.usd,
        tokens=formats.tokens,
        percent=formats.percent,
        number="{:,}".format,
        counted=audit_words.counted,
        cause=audit_words.cause,
        size=floor_words.size,
        move=floor_words.move,
        project=partial(projects.short_name, home=config.home),
        item_name=partial(floor_words.item_name, home=config.home),
        chat_name=charts.chat_name,
        hours=charts.hours,
    )
    environment.globals.update(words=audit_words, floor_words=floor_words, version=__version__)
    return environment
