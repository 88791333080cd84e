"""What EnergyPlus said about a run."""

import re
from collections import defaultdict
from pathlib import Path


def read_output_text(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace") if path.exists() else ""


def read_log(folder: Path) -> str:
    return read_output_text(folder / "eplusout.err") + read_output_text(folder / "console")


def severe_errors(log: str) -> list[str]:
    """Severe errors with their first line of detail, or else the fatal one; each once."""
    for level in ("Severe", "Fatal"):
        if found := re.findall(rf"\*\* +{level} +\*\* (.*)(?:\n +\*\* +~~~ +\*\* (.*))?", log):
            return list(dict.fromkeys(" ".join(" ".join(lines).split()) for lines in found))
    return []


def error_lines(log: str) -> list[str]:
    """The first few severe errors, indented for a message."""
    errors = severe_errors(log)
    lines = [f"  {error[:400]}" for error in errors[:5]]
    return [*lines, f"  ... and {len(errors) - len(lines)} more."] if len(errors) > len(lines) else lines


def warning_counts(log: str) -> dict[str, int]:
    """The first warning of each kind, with how often that kind came. Names and numbers do not make a new kind."""
    kinds: dict[str, list[str]] = defaultdict(list)
    for text in re.findall(r"(?m)^ +\*\* Warning \*\* (.*)", log):
        kinds[re.sub(r'".*"|=.*|[-\d.]+', "", text)].append(" ".join(text.split()))
    return {texts[0]: len(texts) for texts in kinds.values()}
