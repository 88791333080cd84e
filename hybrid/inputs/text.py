"""A user's file as bytes or text, or the reason why not."""

from pathlib import Path

from charset_normalizer import from_bytes

from hybrid.core.errors import InputError

LIMIT_MB = 500
ENCODINGS = ["utf_8", "utf_16", "cp1252"]
"""The first that fits counts. Almost any bytes fit the last."""


def read_bytes(path: Path, count: int = -1) -> bytes:
    """The whole file, or its first `count` bytes."""
    try:
        check_size(path, path.stat().st_size)
        with path.open("rb") as file:
            return file.read(count)
    except FileNotFoundError:
        raise InputError(f"{path}: there is no such file.") from None
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}).") from None


def check_size(path: Path, size: int) -> None:
    if size > LIMIT_MB * 1e6:
        raise InputError(f"{path}: the file holds more than the limit of {LIMIT_MB} MB. Split it into several.")


def read_text(path: Path) -> str:
    """The file's text, with every line ending as a newline."""
    return decode(read_bytes(path), path)


def decode(content: bytes, path: Path) -> str:
    fitting = from_bytes(content, cp_isolation=ENCODINGS, threshold=float("inf"))
    match = min(fitting, key=lambda each: ENCODINGS.index(each.encoding), default=None)
    if match is None or "\0" in (text := str(match)):
        raise InputError(f"{path}: this is not text, or its encoding is damaged. Export it again, as UTF-8.")
    if not text or text.isspace():
        raise InputError(f"{path}: the file is empty.")
    return text.replace("\r\n", "\n").replace("\r", "\n")
