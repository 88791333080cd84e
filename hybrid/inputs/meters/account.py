"""How a meter file was read, in words."""

from collections.abc import Iterator

from hybrid.core.columns import IN_USE
from hybrid.inputs.calendar import DAY
from hybrid.inputs.meters.coverage import coverage
from hybrid.inputs.meters.meter import Meter
from hybrid.inputs.meters.reading import NAME_THE_METERS, MeterFile


def account(file: MeterFile) -> Iterator[str]:
    for meter in file.meters:
        yield f"{meter.name} -> {meter.use.removesuffix('_kwh')}"
        yield from (f"  {label:<11}{text}" for label, text in _facts(meter).items())
        yield from (f"  note       {note.text}" for note in meter.notes)
    yield from (f"Note: {note.text}" for note in file.notes)
    if file.undecided:
        yield f"To settle: {file.undecided} {NAME_THE_METERS}."


def _facts(meter: Meter) -> dict[str, str]:
    unit = meter.unit if meter.multiple == 1 else f"{meter.multiple:,.10g} {meter.unit}"
    facts = {"unit": unit + ", cumulative" * meter.cumulative, "interval": meter.interval, "clock": meter.clock}
    total = f"{meter.total:,.3f} {'hours in use' if meter.use == IN_USE else 'kWh'}"
    if meter.bills is not None and meter.bills.empty:
        return facts | {"total": total}
    if meter.bills is not None:
        starts, ends = meter.bills["start"], meter.bills["end"]
        missing = (starts - ends.shift()) / DAY - 1
        facts |= {"period": f"{starts.iloc[0]:%Y-%m-%d} to {ends.iloc[-1]:%Y-%m-%d}", "total": total}
        facts |= {"gaps": f"{missing.sum():g} days", "estimated": str(meter.bills["estimated"].sum())}
        return facts | {"duplicates": str(meter.duplicates)}
    if meter.hourly is None or not meter.hourly.count():
        return facts | {"total": total, "gaps": "no hour has enough readings"}
    read = coverage(meter.hourly)
    longest = f", the longest {read.longest_gap_hours:,}" * bool(read.missing_hours)
    return facts | {
        "period": f"{read.first.isoformat(' ', 'minutes')} to {read.last.isoformat(' ', 'minutes')}",
        "total": total,
        "gaps": f"{read.missing_hours:,} hours{longest}",
        "duplicates": str(meter.duplicates),
        "spikes": str(meter.spikes),
        "flat runs": str(meter.flat_runs),
    }
