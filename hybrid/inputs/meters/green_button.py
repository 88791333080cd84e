"""Green Button XML (NAESB ESPI)."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import pandas as pd
from defusedxml import DefusedXmlException
from defusedxml.ElementTree import ParseError, iterparse

from hybrid.core.errors import InputError
from hybrid.inputs.calendar import DAY, HOUR
from hybrid.inputs.meters.channel import OTHER, SOLAR, Channel
from hybrid.inputs.tables.timestamps import Stamps

UNITS = {"72": "Wh", "38": "W", "31": "J", "132": "Btu", "169": "therm", "119": "cf", "42": "m3"}
SERVICES = {"0": "electricity_kwh", "1": "gas_kwh"}
REVERSE_FLOW = "19"
ESTIMATED = ("8", "9")


@dataclass
class _Entry:
    """An Atom entry: its links, the text of its elements by name, and its readings."""

    links: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    texts: dict[str, str] = field(default_factory=dict)
    readings: list[tuple[int, int, float, bool]] = field(default_factory=list)

    def leads_to(self, other: "_Entry") -> bool:
        below = (
            link.startswith(f"{own}/") for own in self.links["self"] for link in other.links["self"] + other.links["up"]
        )
        return any(below) or bool(set(self.links["related"]) & {*other.links["self"], *other.links["up"]})


def channels(path: Path) -> Iterator[Channel]:
    entries = _entries(path)

    def linked(kind: str, entry: _Entry, *, above: bool) -> _Entry:
        candidates = [each for each in entries if kind in each.texts]
        if len(candidates) > 1:
            candidates = [each for each in candidates if (each.leads_to(entry) if above else entry.leads_to(each))]
        return candidates[0] if candidates else _Entry()

    meters: dict[int, tuple[_Entry, list[tuple[int, int, float, bool]]]] = {}
    for block in (entry for entry in entries if entry.readings):
        meter = linked("MeterReading", block, above=True)
        meters.setdefault(id(meter) if meter.texts else 0, (meter, []))[1].extend(block.readings)
    if not meters:
        raise InputError(f"{path}: this XML file holds no Green Button interval readings.")

    for number, (meter, readings) in enumerate(meters.values(), start=1):
        kind, point = linked("ReadingType", meter, above=False).texts, linked("UsagePoint", meter, above=True).texts
        rows = pd.DataFrame(readings, range(1, len(readings) + 1), ["start", "seconds", "value", "estimated"])
        starts, lengths = pd.to_datetime(rows["start"], unit="s"), pd.to_timedelta(rows["seconds"], unit="s")
        # Bills turn over at a midnight that may be local or UTC; the nearest one is the same day in both.
        billed = lengths.median() >= 23 * HOUR
        yield Channel(
            name=f"{meter.texts.get('title') or 'readings'}{f' {number}' * (len(meters) > 1)}",
            stamps=Stamps(
                starts.dt.round("D") if billed else starts,
                marks="start",
                in_utc=True,
                interval=lengths.median() or None,
            ),
            values=(rows["value"] * 10.0 ** int(kind.get("powerOfTenMultiplier") or 0)).copy,
            unit=UNITS.get(kind.get("uom", "")),
            use=SOLAR
            if kind.get("flowDirection") == REVERSE_FLOW
            else SERVICES.get(point["kind"], OTHER)
            if "kind" in point
            else None,
            estimated=rows["estimated"],
            last_days=(starts + lengths).dt.round("D") - DAY if billed else None,
        )


def _entries(path: Path) -> list[_Entry]:
    entries, entry = [], _Entry()
    try:
        with path.open("rb") as file:
            for event, element in iterparse(file, ("start", "end"), forbid_dtd=True):
                tag = element.tag.rpartition("}")[2]
                if event == "start":
                    if tag == "entry":
                        entries.append(entry := _Entry())
                    elif tag == "IntervalReading":
                        entry.texts |= dict.fromkeys(("start", "value", "quality"), "")
                elif tag == "link":
                    entry.links[element.get("rel", "")].append(element.get("href", ""))
                elif tag == "IntervalReading":
                    start, seconds, value, quality = (
                        entry.texts[name] for name in ("start", "duration", "value", "quality")
                    )
                    if not 0 < int(start) < 2**32 or not 0 <= int(seconds) < 2**32:
                        raise ValueError(f"the time {start} is out of range")
                    entry.readings.append((int(start), int(seconds), float(value or "nan"), quality in ESTIMATED))
                    element.clear()
                else:
                    entry.texts[tag] = (element.text or "").strip()
    except DefusedXmlException:
        raise InputError(
            f"{path}: the XML declares a document type or entities, which Green Button files do not."
        ) from None
    except (ParseError, ValueError, LookupError) as error:
        raise InputError(f"{path}: the Green Button file is damaged ({error}).") from None
    return entries
