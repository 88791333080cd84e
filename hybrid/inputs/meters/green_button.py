"""Green Button XML. The codes are those of the NAESB ESPI schema."""

import io
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd
from defusedxml import DefusedXmlException
from defusedxml.ElementTree import ParseError, iterparse

from hybrid.core.columns import EXPORT
from hybrid.core.errors import InputError
from hybrid.core.fuels import ELECTRICITY, FUELS, THERMAL_FUELS
from hybrid.inputs.calendar import DAY, HOUR
from hybrid.inputs.meters.channel import Channel
from hybrid.inputs.meters.headings import EXTREME, MIXED, NOT_MEASURED, OTHER, Meaning
from hybrid.inputs.tables.grids import unpacked
from hybrid.inputs.tables.timestamps import Stamps
from hybrid.inputs.text import read_bytes

UNITS = {
    **{"72": "Wh", "38": "W", "31": "J", "132": "Btu", "133": "Btu/h", "169": "therm"},
    **{"119": "cf", "120": "cf", "42": "m3", "166": "m3", "167": "m3"},
    **{"134": "litre", "156": "litre", "157": "litre", "128": "US gallon", "130": "imperial gallon", "3": "kg"},
}
GRAM = "3"
SERVICES = {"0": ELECTRICITY.column, "1": "gas_kwh", "4": "district_heat_kwh"}
COMMODITIES = {str(code): column for column, fuel in FUELS.items() for code in fuel.commodities}
NET_FLOW, REVERSE_FLOW, BOTH_FLOWS_ADDED = "4", "19", "20"
REGISTERS = ("1", "2", "3", "9")
"""Values of `accumulationBehaviour`: bulk quantity, continuous cumulative, cumulative and summation."""
AVERAGE, EXTREMES = "2", ("4", "5", "7", "8", "9", "16", "17", "23", "24", "25")
"""Values of `dataQualifier`. The extremes are maxima, minima and thresholds."""
ESTIMATED, UNMEASURED = {"8", "9"}, {"12", "15"}
"""Values of `quality`. The unmeasured are forecasts, and readings adjusted for weather."""

Reading = tuple[int | None, int | None, float, frozenset[str]]
"""Its start and length in seconds, if it gives them, its value and its qualities."""


@dataclass(frozen=True)
class _Block:
    start: int | None
    seconds: int | None
    readings: list[Reading]


@dataclass
class _Entry:
    """An Atom entry: its links, the text of its elements by name, and its blocks of readings."""

    links: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    texts: dict[str, str] = field(default_factory=dict)
    blocks: list[_Block] = field(default_factory=list)

    def leads_to(self, other: "_Entry") -> bool:
        below = (
            link.startswith(f"{own}/") for own in self.links["self"] for link in other.links["self"] + other.links["up"]
        )
        return any(below) or bool(set(self.links["related"]) & {*other.links["self"], *other.links["up"]})


def xml_in(path: Path) -> bytes | None:
    """The XML in a file, which may be packed. None if it holds anything else."""
    head = unpacked(path, 200) or read_bytes(path, 200)
    is_xml = head.lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith(b"<")
    return unpacked(path) or read_bytes(path) if is_xml else None


def channels(path: Path, content: bytes) -> Iterator[Channel]:
    entries = _entries(path, content)

    def linked(kind: str, entry: _Entry, *, above: bool) -> _Entry:
        candidates = [each for each in entries if kind in each.texts]
        if len(candidates) > 1:
            candidates = [each for each in candidates if (each.leads_to(entry) if above else entry.leads_to(each))]
        return candidates[0] if candidates else _Entry()

    meters: dict[int, tuple[_Entry, list[_Block]]] = {}
    for entry in (entry for entry in entries if entry.blocks):
        meter = linked("MeterReading", entry, above=True)
        meters.setdefault(id(meter) if meter.texts else 0, (meter, []))[1].extend(entry.blocks)
    if not meters:
        raise InputError(f"{path}: this XML file holds no Green Button interval readings.")

    for number, (meter, blocks) in enumerate(meters.values(), start=1):
        kind, point = linked("ReadingType", meter, above=False).texts, linked("UsagePoint", meter, above=True).texts
        try:
            rows = _rows(blocks, kind)
        except (ValueError, OverflowError) as error:
            raise _damaged(path, error) from None
        name = f"{meter.texts.get('title') or 'readings'}{f' {number}' * (len(meters) > 1)}"
        yield _channel(name, rows, _meaning(kind, point.get("kind"), measured=not rows["unmeasured"].all()))


def _channel(name: str, rows: pd.DataFrame, meaning: Meaning) -> Channel:
    starts, lengths = pd.to_datetime(rows["start"], unit="s"), pd.to_timedelta(rows["seconds"], unit="s")
    # Bills turn over at a midnight that may be local or UTC; the nearest one is the same day in both.
    billed = lengths.median() >= 23 * HOUR
    values = rows["value"].mask(rows["unmeasured"])
    # Some suppliers call each interval's use a bulk quantity, so the values have to bear a register out.
    steps = values[starts.sort_values().index].dropna().diff()
    cumulative = meaning.says("register") and (meaning.says("net") or (steps < 0).sum() <= 0.2 * (steps > 0).sum())
    wall = starts.dt.round("D") if billed else starts + lengths if cumulative else starts
    return Channel(
        name=name,
        stamps=Stamps(wall, marks="start", in_utc=True, interval=lengths.median() or None),
        values=values.copy,
        meaning=meaning,
        cumulative=True if cumulative else None,
        estimated=rows["estimated"],
        last_days=(starts + lengths).dt.round("D") - DAY if billed else None,
    )


def _meaning(kind: dict[str, str], service: str | None, *, measured: bool) -> Meaning:
    """From a `ReadingType`, and the kind of its usage point's service."""
    commodity, flow, qualifier = kind.get("commodity") or "0", kind.get("flowDirection"), kind.get("dataQualifier")
    use = None if commodity == "0" else COMMODITIES.get(commodity, OTHER)
    if service and use in (None, ELECTRICITY.column):  # Suppliers leave the commodity at 1 for any service.
        use = SERVICES.get(service, OTHER)
    doubt = NOT_MEASURED if not measured else EXTREME if qualifier in EXTREMES else None
    if flow == BOTH_FLOWS_ADDED or (flow == REVERSE_FLOW and use in THERMAL_FUELS):
        doubt = doubt or MIXED
    elif flow == REVERSE_FLOW and use != OTHER:
        use = EXPORT
    words = {
        "net": flow == NET_FLOW,
        "register": kind.get("accumulationBehaviour") in REGISTERS,
        "water": commodity == "12",
    }
    unit = UNITS.get(kind.get("uom", ""))
    return Meaning(
        unit=unit,
        use=OTHER if unit is None and kind.get("uom", "0") not in ("", "0") else use,
        name="_".join(word for word, holds in words.items() if holds),
        average=qualifier == AVERAGE,
        doubt=doubt,
    )


def _rows(blocks: list[_Block], kind: dict[str, str]) -> pd.DataFrame:
    """A reading without its own times follows the one before it in its block."""
    scale = 10.0 ** int(kind.get("powerOfTenMultiplier") or 0) / (1000 if kind.get("uom") == GRAM else 1)
    rows = []
    for block in blocks:
        usual = int(kind.get("intervalLength") or 0) or (block.seconds or 0) // len(block.readings)
        following = block.start
        for own_start, own_seconds, value, qualities in block.readings:
            start, seconds = (
                following if own_start is None else own_start,
                usual if own_seconds is None else own_seconds,
            )
            if start is None or (own_start is None and not seconds):
                raise ValueError("its readings have no times")
            if not 0 < start < 2**32 or not 0 <= seconds < 2**32:
                raise ValueError(f"the time {start} is out of range")
            qualities = qualities or frozenset([kind.get("defaultQuality", "")])
            rows.append((start, seconds, value * scale, bool(qualities & ESTIMATED), bool(qualities & UNMEASURED)))
            following = start + seconds
    return pd.DataFrame(rows, range(1, len(rows) + 1), ["start", "seconds", "value", "estimated", "unmeasured"])


def _entries(path: Path, content: bytes) -> list[_Entry]:
    entries, entry = [], _Entry()
    readings: list[Reading] = []
    try:
        for event, element in iterparse(io.BytesIO(content), ("start", "end"), forbid_dtd=True):
            tag = element.tag.rpartition("}")[2]
            if event == "start":
                if tag == "entry":
                    entries.append(entry := _Entry())
            elif tag == "link":
                entry.links[element.get("rel", "")].append(element.get("href", ""))
            elif tag == "IntervalReading":
                qualities = frozenset((each.text or "").strip() for each in element.iterfind("*/{*}quality"))
                value = float((element.findtext("{*}value") or "").strip() or "nan")
                readings.append((*_times(element, "timePeriod"), value, qualities))
                element.clear()
            elif tag == "IntervalBlock" and readings:
                entry.blocks.append(_Block(*_times(element, "interval"), readings))
                readings = []
            else:
                entry.texts[tag] = (element.text or "").strip()
    except DefusedXmlException:
        raise InputError(
            f"{path}: the XML declares a document type or entities, which Green Button files do not."
        ) from None
    except (ParseError, ValueError, LookupError) as error:
        raise _damaged(path, error) from None
    return entries


def _times(element: Any, child: str) -> tuple[int | None, int | None]:
    """The start and the duration under an element's child."""
    start, seconds = ((element.findtext(f"{{*}}{child}/{{*}}{name}") or "").strip() for name in ("start", "duration"))
    return int(start) if start else None, int(seconds) if seconds else None


def _damaged(path: Path, error: Exception) -> InputError:
    return InputError(f"{path}: the Green Button file is damaged ({error}).")
