"""What EnergyPlus said about a run."""

import re
from collections import defaultdict
from pathlib import Path

MOST_DETAILS = 3
MOST_EARLIER = 4


def read_output_text(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace") if path.exists() else ""


def read_log(folder: Path) -> str:
    return read_output_text(folder / "eplusout.err") + read_output_text(folder / "console")


def severe_errors(log: str) -> list[str]:
    """Severe errors with their first line of detail; each once."""
    return list(dict.fromkeys(_messages(log, "Severe", details=1)))


def error_lines(log: str) -> list[str]:
    """Why a run ended, indented for a message.

    EnergyPlus goes on after many a severe error. The one that caused a fatal error is the last before it, which
    EnergyPlus's own summary also names. Others follow, since the first of several input errors can cause the rest.
    """
    fatal = re.search(r"\*\* +Fatal +\*\*", log)
    severe = _messages(log[: fatal.start()] if fatal else log, "Severe", details=MOST_DETAILS)
    lines = [f"Fatal: {error}" for error in _messages(log, "Fatal", details=MOST_DETAILS)[:1]]
    lines += [f"Last severe error: {error}" for error in severe[-1:]]
    earlier = [error for error in dict.fromkeys(severe) if error != severe[-1]]
    lines += [f"Earlier: {error}" for error in earlier[:MOST_EARLIER]]
    if len(earlier) > MOST_EARLIER:
        lines.append(f"... and {len(earlier) - MOST_EARLIER} more.")
    return [f"  {line[:500]}" for line in lines]


def _messages(log: str, level: str, *, details: int) -> list[str]:
    """Each message of this level on one line, with at most so many of its continuation lines."""
    found = re.findall(rf"\*\* +{level} +\*\* (.*(?:\n +\*\* +~~~ +\*\* .*){{0,{details}}})", log)
    return [" ".join(re.sub(r"\*\* +~~~ +\*\*", "", message).split()) for message in found]


def warning_counts(log: str) -> dict[str, int]:
    """The first warning of each kind, with how often that kind came. Names and numbers do not make a new kind."""
    kinds: dict[str, list[str]] = defaultdict(list)
    for text in re.findall(r"(?m)^ +\*\* Warning \*\* (.*)", log):
        kinds[re.sub(r'".*"|=.*|[-\d.]+', "", text)].append(" ".join(text.split()))
    return {texts[0]: len(texts) for texts in kinds.values()}
