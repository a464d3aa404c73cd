"""What a report must admit, in the same words wherever it is shown."""

from __future__ import annotations

from ctxcore.jsonio import Object

BASIS = (
    "Dollars are list-price equivalents and a lower bound:"
    " titles, recaps and compactions leave no usage in transcripts."
)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def period(report: Object) -> str:
    since, until = report["period"]["since"], report["period"]["until"]
    if since:
        return f"from {since} to {until}" if until else f"since {since}"
    return f"until {until}" if until else "in all history"


def notes(report: Object) -> list[str]:
    found = [
        f"{counted(count, 'request')} of {model} not in the dollars: that model has no known price."
        for model, count in report["unpriced_models"].items()
    ]
    if lines := report["unreadable_lines"]:
        paths = list(report["unreadable_in"])
        more = f" and {counted(len(paths) - 1, 'other file')}" * (len(paths) > 1)
        found.append(
            f"{counted(lines, 'line')} could not be read"
            + (f", in {paths[0]}{more}." if paths else ".")
        )
    found += [f"Skipped: {problem}" for problem in report["skipped"]]
    if gone := report["set_aside_requests"]:
        found.append(
            f"{counted(gone, 'request')} vanished from rewritten transcripts;"
            " no longer counted, but kept in the index's `removed` table."
        )
    if not report["history_kept"]:
        found.append(
            "The state folder cannot be written, so this run added nothing to your history."
        )
    return found
