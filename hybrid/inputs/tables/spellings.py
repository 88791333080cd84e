"""One date, or one time of day, as people write it."""

import datetime as dt
import re
from collections.abc import Mapping

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
TIME = r"[T ,_]+(\d{1,2}:\d\d.*|\d{1,2} ?[AaPp]\.?[Mm]\.?|\d{4}(?:\d\d)?(?:Z|[+-]\d\d:?\d\d))$"
"""The time at the end of a timestamp."""
TIME_PARTS = re.compile(
    r"(\d{1,2}):?(\d\d)?:?(\d\d(?:\.\d+)?)? ?(?:([ap])\.?m\.?)? ?([a-z]+)? ?(?:([+-])(\d{1,2}):?(\d\d)?)?"
)
SERIAL, EPOCH = r"[3-6]\d{4}(?:[.,]\d+)?", r"1\d{9}(?:\d{3})?"
"""Days as a spreadsheet counts them; seconds or milliseconds since 1970."""
YEARS = range(1950, 2101)


def is_date(text: str, *, numbers: bool = False) -> bool:
    """Whether a cell reads as a date, with or without a time. Bare `numbers` count only if asked for."""
    if len(text) > 50 or re.fullmatch(r"[+-]?(?:\d*|\d{1,3}(?:\D\d{3})+)[.,]?\d*(?:[eE][+-]?\d+)?", text):
        return numbers and bool(re.fullmatch(f"{SERIAL}|{EPOCH}", text) or (text.isdigit() and read_date(text)))
    date = re.sub(TIME, "", text)
    return any(read_date(date, day_first=order) for order in (True, False))


def read_date(text: str, *, day_first: bool = True) -> dt.datetime | None:
    """A month alone, such as "Jan 2024" or "2024-01", is its first day."""
    text = re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1-\2-\3", text.lower())
    digits, words = re.findall(r"\d+", text), re.findall(r"[a-z]{3,}", text)
    named = [MONTHS.index(word[:3]) + 1 for word in words if word[:3] in MONTHS]
    if not digits or len(words) > len(named) + 1 or len(named) > 1 or max(map(len, digits)) > 4:
        return None
    year_first = len(digits[0]) == 4
    written_year = digits.pop(0 if year_first else -1)
    parts = [*named, *map(int, digits)]
    if len(parts) == 1 and len(words) == len(named) and (named or re.fullmatch(r"\d{4}-\d\d|\d\d?/\d{4}", text)):
        parts.append(1)
    elif day_first and not named and not year_first:
        parts.reverse()
    year = int(written_year) + 2000 * (len(written_year) == 2)
    try:
        return dt.datetime(year, parts[0], parts[1]) if len(parts) == 2 and year in YEARS else None
    except ValueError:
        return None


def read_time(text: str, zones: Mapping[str, float]) -> tuple[float | None, float | None]:
    """Seconds since midnight and the UTC offset in seconds, each None if it is not there.

    `zones` gives the offsets of the abbreviations that may follow a time.
    """
    match = TIME_PARTS.fullmatch(text.lower() or "0:00")
    if not match:
        return None, None
    hour, minute, second, half, zone, sign, offset_h, offset_min = match.groups(default="0")
    hours = int(hour) if half == "0" else int(hour) % 12 + 12 * (half == "p")
    seconds = 3600 * hours + 60 * int(minute) + float(second)
    known = {"0": 0, "z": 0, "utc": 0, "gmt": 0, **zones}
    if seconds > 86400 or int(minute) > 59 or (half != "0" and int(hour) > 12) or zone not in known:
        return None, None
    offset = known[zone] + (3600 * int(offset_h) + 60 * int(offset_min)) * (-1 if sign == "-" else 1)
    return seconds, None if zone == sign == "0" else offset
