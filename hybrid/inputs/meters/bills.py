"""The shared path for bills, and for any readings more than an hour apart: totals over whole days."""

from pathlib import Path

import pandas as pd

from hybrid.core.columns import GRID, IN_USE
from hybrid.core.errors import InputError, SettingError
from hybrid.core.fuels import FUELS, THERMAL_FUELS
from hybrid.core.notes import Note
from hybrid.inputs.calendar import DAY, HOUR
from hybrid.inputs.meters import faults
from hybrid.inputs.meters.choice import Choice
from hybrid.inputs.meters.layout import Layout
from hybrid.inputs.meters.meter import BILL_COLUMNS, Meter
from hybrid.inputs.tables.clock import in_order, interval_of


def billed_meter(
    path: Path,
    choice: Choice,
    values: pd.Series,
    layout: Layout,
    *,
    codes: pd.Series,
    blanks: pd.Series,
    cumulative: bool,
) -> Meter:
    """`codes` and `blanks` mark the rows that hold an error code, and no amount at all.

    Their periods are gaps. A register's are not, since its next reading counts all that was used meanwhile.
    """
    channel = choice.channel
    if choice.use == IN_USE:
        raise InputError(f"{path}, {channel.name}: a log of HVAC in use needs a reading at least every hour.")
    rows = pd.DataFrame(
        {
            "start": channel.stamps.wall,
            "end": channel.last_days,
            "kwh": values * choice.scale * choice.grade_factors,
            "estimated": False if channel.estimated is None else channel.estimated,
        }
    )
    if cumulative:
        # A register does not go back to zero, so that reading is a dropout too.
        rows = rows[rows["kwh"].notna() & ((rows["kwh"] != 0) | (rows["start"] == rows["start"].min()))]
    else:
        rows = rows[rows["kwh"].notna() | codes | blanks]
    deliveries = not cumulative and _are_deliveries(rows, choice, layout)
    if not deliveries:
        rows = _without_covered_blanks(rows, blanks[rows.index])
    blank_dates = blanks[rows.index].set_axis(rows["start"]).sort_index()
    if deliveries:
        duplicates = int(rows.duplicated(["start", "kwh"]).sum())
        rows, notes = _from_deliveries(rows.drop_duplicates(["start", "kwh"]))
    else:
        duplicates = in_order(path, rows["start"], rows["kwh"])[1]
        rows = rows.sort_values(["start", "kwh"]).drop_duplicates("start")
        if channel.last_days is None:
            rows, notes = _from_single_dates(path, rows, choice, layout, cumulative=cumulative)
        else:
            rows, notes = _from_two_dates(rows, cumulative=cumulative)
    # From here `end` is the moment at which a period ends.
    if (wrong := (rows["end"] <= rows["start"]) | (rows["start"] < rows["end"].shift())).any():
        raise InputError(f"{path}, line {wrong.idxmax()}: this bill ends before it starts, or overlaps the one before.")
    if choice.is_power:
        rows["kwh"] *= (rows["end"] - rows["start"]) / HOUR
    dropped = _faults(rows, choice, layout)
    notes += faults.gap_notes({"blank": blank_dates} | dropped, "total", "%Y-%m-%d")
    rows["kwh"] = rows["kwh"].mask(pd.DataFrame(dropped).any(axis=1).to_numpy()) * choice.factor
    total = float(rows["kwh"].sum())
    if (rows["end"] - rows["start"]).median() < 23 * HOUR:
        rows = _whole_days(rows)
    rows = rows.assign(start=rows["start"].dt.round("D"), end=rows["end"].dt.round("D") - DAY).dropna(subset="kwh")
    if rows.empty and not deliveries:
        raise InputError(f"{path}, {channel.name}: the readings do not cover one whole day or bill.")

    days = (rows["end"] - rows["start"]) / DAY + 1
    spans = (
        f"{len(rows)} {'deliveries' if deliveries else 'bills'}"
        + f" of {days.min():g} to {days.max():g} days" * bool(len(rows))
    )
    if duplicates:
        notes.append(Note("duplicates", f"{duplicates} bills were there twice and were counted once."))
    return Meter(
        name=channel.name,
        use=choice.use,
        unit=choice.unit,
        multiple=choice.multiple,
        interval="1 day" if days.max() == 1 else spans,
        clock="dates",
        total=total,
        bills=rows[BILL_COLUMNS].reset_index(drop=True),
        cumulative=cumulative,
        duplicates=duplicates,
        spikes=int(dropped["spike"].sum()),
        notes=notes,
    )


def _without_covered_blanks(rows: pd.DataFrame, blank: pd.Series) -> pd.DataFrame:
    """A row without an amount is no bill if another row covers its dates. It may be a payment or a remark."""
    filled = rows[~blank]
    covered = blank & (rows["start"].isin(filled["start"]) | rows["start"].duplicated())
    for line, row in rows[blank & rows["end"].notna()].iterrows():
        covered[line] |= ((filled["start"] < row["end"]) & (row["start"] < filled["end"])).any()
    return rows[~covered]


def _faults(rows: pd.DataFrame, choice: Choice, layout: Layout) -> dict[str, pd.Series]:
    """For each kind of fault, the bills that have it, by their start."""
    by_start = rows.set_index("start", drop=False)
    kwh = by_start["kwh"]
    # An actual read corrects the estimates before it, so only their sum has to make sense.
    together = kwh.groupby((~by_start["estimated"].astype(bool).shift(fill_value=False)).cumsum())
    corrected = (together.transform("size") > 1) & (together.transform("sum") > 0)
    spikes = faults.billed_spikes(
        kwh / ((by_start["end"] - by_start["start"]) / HOUR),
        seasonal=choice.use in (*THERMAL_FUELS, "hvac_kwh", *GRID),
        whole_year=rows["end"].max() - rows["start"].min() >= 330 * DAY,
    )
    return {
        "negative": (kwh < 0) & ~corrected & (not choice.with_solar),
        "zero": (kwh == 0) & ~corrected & choice.is_never_zero(kwh),
        "spike": spikes & (layout.spikes == "drop"),
    }


def _are_deliveries(rows: pd.DataFrame, choice: Choice, layout: Layout) -> bool:
    """Whether the amounts went into a tank on their dates. A stored fuel may also be metered, or totalled by month."""
    channel, days = choice.channel, rows["start"].drop_duplicates().sort_values()
    if choice.use not in FUELS or not FUELS[choice.use].stored or choice.is_power:
        return False
    if channel.deliveries:
        return True
    if days.diff().median() <= DAY or (
        (layout.stamps or channel.stamps.marks) == "start" and channel.last_days is None
    ):
        return False
    if channel.last_days is not None:
        return bool((rows["end"] == rows["start"].dt.normalize()).all())
    by_month = days.dt.is_month_start.all() or days.dt.is_month_end.all()
    return channel.meaning.says(r"deliver\w+|purchased?|bought|fill\w*") or not by_month


def _from_deliveries(rows: pd.DataFrame) -> tuple[pd.DataFrame, list[Note]]:
    """A delivery refills the tank, so it is the use since the delivery before."""
    rows = rows[rows["kwh"] != 0]
    by_day = rows.groupby(rows["start"].dt.normalize())
    kwh = by_day["kwh"].sum(skipna=False)
    ends = kwh.index.to_series() + DAY
    periods = pd.DataFrame({"start": ends.shift(), "end": ends, "kwh": kwh, "estimated": by_day["estimated"].any()})
    text = "each delivery was taken as the use since the one before, so the first only starts the count."
    return periods.reset_index(drop=True)[1:], [Note("deliveries", text)]


def _from_two_dates(rows: pd.DataFrame, *, cumulative: bool) -> tuple[pd.DataFrame, list[Note]]:
    """A last day that is also the next bill's first belongs to the next bill."""
    following = rows["start"].shift(-1)
    shared = (rows["end"] == following) | (following.isna() & ((rows["end"] == following).mean() >= 0.5))
    rows = rows.assign(end=rows["end"].where(shared, rows["end"] + DAY))
    if cumulative:
        # The register is read as each period ends, so its step covers any missing bill before this one too.
        rows = rows.assign(start=rows["end"].shift(), kwh=faults.register_steps(rows["kwh"]).shift())[1:]
    return rows, []


def _from_single_dates(
    path: Path, rows: pd.DataFrame, choice: Choice, layout: Layout, *, cumulative: bool
) -> tuple[pd.DataFrame, list[Note]]:
    stamps, times = choice.channel.stamps, rows["start"]
    interval, marks = interval_of(path, stamps), layout.stamps or stamps.marks
    if cumulative:
        estimated = rows["estimated"].shift(-1, fill_value=False)
        return rows.assign(end=times.shift(-1), kwh=faults.register_steps(rows["kwh"]), estimated=estimated)[:-1], []
    if interval <= DAY:
        starts = times - interval * int(marks == "end" and (interval < DAY or layout.stamps == "end"))
        starts = starts.dt.normalize() if interval == DAY else starts
        return rows.assign(start=starts, end=starts + interval), []
    times = times.dt.normalize()
    if times.dt.is_month_end.all() or (times.dt.is_month_start.all() and marks != "end"):
        months = times.dt.to_period("M")
        return rows.assign(start=months.dt.start_time, end=(months + 1).dt.start_time), []
    if marks is None:
        raise SettingError(
            f"{path}: each bill has one date, which could be its first or last day.",
            "stamps",
            'Set stamps = "start" or "end"',
        )
    if marks == "end":
        rows = rows.assign(start=times.shift() + DAY, end=times + DAY)
    else:
        rows = rows.assign(start=times, end=times.shift(-1))
    # Across a missing bill, the dates would stretch one bill's use over two periods.
    length = rows["end"] - rows["start"]
    known = length < 1.6 * length.median()
    text = f"{(~known).sum()} bills were left out, because no neighbouring bill gives their other date."
    return rows[known], [Note("bills_without_dates", text)]


def _whole_days(rows: pd.DataFrame) -> pd.DataFrame:
    hours = (rows["end"] - rows["start"]).where(rows["kwh"].notna()) / HOUR
    days = (
        rows.assign(hours=hours)
        .groupby(rows["start"].dt.normalize())
        .agg({"kwh": "sum", "estimated": "any", "hours": "sum"})
    )
    return days[days["hours"] >= 23].assign(end=lambda day: day.index + DAY).reset_index()


def comparable_bills(bills: pd.DataFrame) -> tuple[pd.DataFrame, int]:
    """Periods that can be set against a model, and the count of estimates that no actual read follows.

    An estimate is merged with the next actual read, which corrects it. Short periods are merged into months.
    """
    follows = bills["start"] == bills["end"].shift() + DAY
    short = (bills["end"] - bills["start"]).median() < 14 * DAY
    same_month = bills["start"].dt.to_period("M") == bills["start"].shift().dt.to_period("M")
    joins = follows & (bills["estimated"].shift(fill_value=False) | (same_month & short))
    merged = bills.groupby((~joins).cumsum()).agg({"start": "first", "end": "last", "kwh": "sum", "estimated": "last"})
    return merged[~merged["estimated"]].drop(columns="estimated"), int(merged["estimated"].sum())
