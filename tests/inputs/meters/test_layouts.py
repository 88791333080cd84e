"""One series, in any layout, unit and clock, is the same hourly energy."""

import numpy as np
import pandas as pd
import pytest

import hybrid

KWH_PER = {"kWh": 1, "Wh": 1e-3, "MWh": 1e3, "MJ": 1 / 3.6, "kBtu": 0.29307107017}
KW_PER = {"kW": 1, "W": 1e-3}


def long_rows(starts, values, heading, step, pick):
    at_end = pick(False, True)
    times = starts + step * int(at_end)
    name = "Interval end" if at_end else pick("Interval start", "timestamp", "Date/Time")
    if pick(False, True) and not at_end:
        return pd.DataFrame({"Date": times.strftime("%d/%m/%Y"), "Time": times.strftime("%H:%M"), heading: values})
    return pd.DataFrame({name: times.tz_localize(None), heading: values})


def several_meters(starts, values, heading, step, pick):
    rows = pd.DataFrame({"Meter": "Electricity", "Start": starts.tz_localize(None), "Usage": values, "Units": heading})
    return pd.concat([rows, rows.assign(Meter="Gas", Usage=values[::-1])]).sort_index(kind="stable")


def row_a_day(starts, values, heading, step, pick):
    days = starts.tz_localize(None).normalize()
    table = pd.Series(values, [days, pd.Series(0, days).groupby(level=0).cumcount().to_numpy() + 1]).unstack()
    count = pd.Timedelta(days=1) // step
    if table.shape[1] == count and table.notna().all(axis=None) and pick(False, True):
        first = pick(0, 1)
        table.columns = ["{:02}:{:02}".format(*divmod((first + n) * 1440 // count, 60)) for n in range(count)]
    else:
        table = table.add_prefix(pick("", "P"))
    return table.rename_axis("Date").reset_index().assign(Unit=heading)


def green_button(path, starts, kwh, step):
    readings = "".join(
        f"<IntervalReading><timePeriod><duration>{step.seconds}</duration><start>{start.timestamp():.0f}</start>"
        f"</timePeriod><value>{value * 1e6:.0f}</value></IntervalReading>"
        for start, value in zip(starts, kwh, strict=True)
    )
    kind = "<ReadingType><powerOfTenMultiplier>-3</powerOfTenMultiplier><uom>72</uom></ReadingType>"
    entries = (
        f"<entry><content>{content}</content></entry>"
        for content in (kind, f"<IntervalBlock>{readings}</IntervalBlock>")
    )
    path.write_text(f'<feed xmlns="http://www.w3.org/2005/Atom">{"".join(entries)}</feed>')


@pytest.mark.parametrize("seed", range(36))
def test_any_layout_unit_and_clock_gives_the_same_hourly_energy(tmp_path, seed):
    rng = np.random.default_rng(seed)

    def pick(*options):
        return options[rng.integers(len(options))]

    zone, first = pick(
        ("America/Chicago", "2021-03-10"),
        ("America/Chicago", "2021-11-02"),
        ("Europe/Berlin", "2021-10-25"),
        ("Australia/Sydney", "2021-09-28"),
    )
    clock = pick("local", "standard", "utc")
    standard = min(pd.Timestamp(day, tz=zone).utcoffset() for day in ("2021-01-01", "2021-07-01"))
    kept = {"local": zone, "standard": f"Etc/GMT{-standard // pd.Timedelta(hours=1):+d}", "utc": "UTC"}[clock]
    step = pd.Timedelta(minutes=pick(15, 30, 60))
    starts = pd.date_range(first, pd.Timestamp(first) + pd.Timedelta(days=14), freq=step, tz=kept, inclusive="left")
    kwh = rng.uniform(1, 50, len(starts)).round(3)
    settings = {"use": "electricity"} | ({"clock": "utc"} if clock == "utc" else {})

    layout, path = pick(long_rows, long_rows, several_meters, row_a_day, "register", "xml"), tmp_path / "readings"
    unit = pick(*KWH_PER) if layout == "register" else pick(*KWH_PER, *KW_PER)
    values = kwh / KWH_PER[unit] if unit in KWH_PER else kwh / KW_PER[unit] * (pd.Timedelta(hours=1) / step)
    if layout == "xml":
        green_button(path, starts, kwh, step)
    else:
        if layout == "register":
            times = starts.append(starts[-1:] + step).tz_localize(None)
            table = pd.DataFrame({"Time": times, f"Energy ({unit})": np.cumsum([1000, *values])})
        else:
            table = layout(starts, values, f"Load ({unit})" if layout is long_rows else unit, step, pick)
        if layout is several_meters:
            settings = {"columns": {"Electricity": "electricity"}, "clock": settings.get("clock")}
        form = pick("csv", "semicolons", "tabs", "xlsx", "parquet")
        with path.open("wb") as file:
            if form == "xlsx":
                table.to_excel(file, index=False, startrow=2, engine="openpyxl")
            elif form == "parquet":
                table.to_parquet(file, index=False)
            else:
                separator, decimal = {"csv": ",.", "semicolons": ";,", "tabs": "\t."}[form]
                table.to_csv(file, index=False, sep=separator, decimal=decimal)

    hourly = hybrid.meters(path, timezone=zone, **settings).readings().hourly["electricity_kwh"].dropna()
    expected = pd.Series(kwh, starts).tz_convert(hourly.index.tz).resample("h").sum()
    assert hourly.index.equals(expected.index)
    assert hourly.to_numpy() == pytest.approx(expected.to_numpy(), abs=1e-5)


def test_green_button_csv(tmp_path):
    lines = [f"Electric usage,2021-07-15,00:{m:02},00:{m + 14},0.5,kWh,$0.10," for m in (0, 15, 30, 45)]
    header = "Name,A. Customer\n\nTYPE,DATE,START TIME,END TIME,USAGE,UNITS,COST,NOTES"
    (tmp_path / "m.csv").write_text("\n".join([header, *lines]))
    hourly = hybrid.meters(tmp_path / "m.csv", timezone="America/Denver").readings().hourly
    assert hourly["electricity_kwh"].to_dict() == {pd.Timestamp("2021-07-15T00:00-06:00"): 2}


def test_a_parquet_index_with_a_time_zone_keeps_its_instants(tmp_path):
    kwh = pd.DataFrame({"gas_kwh": [1.5, 2.5]}, pd.date_range("2021-07-15", periods=2, freq="h", tz="Europe/Oslo"))
    kwh.to_parquet(tmp_path / "m.parquet")
    assert hybrid.meters(tmp_path / "m.parquet", timezone="Europe/Oslo").readings().hourly.to_dict() == kwh.to_dict()


def test_of_two_sheets_of_readings_one_must_be_named(tmp_path):
    times = pd.date_range("2021-01-15", periods=3, freq="h", name="timestamp")
    with pd.ExcelWriter(tmp_path / "m.xlsx", engine="openpyxl") as workbook:
        for sheet, kwh in (("North", 1), ("South", 2)):
            pd.DataFrame({"gas_kwh": kwh}, times).to_excel(workbook, sheet_name=sheet)
    with pytest.raises(hybrid.InputError, match="Set sheet"):
        hybrid.meters(tmp_path / "m.xlsx")
    assert hybrid.meters(tmp_path / "m.xlsx", sheet="South").meters[0].total == 6


@pytest.mark.parametrize("entity", ['"aaaaaaaaaa"', 'SYSTEM "secret.txt"'])
def test_xml_entities_are_not_expanded(tmp_path, entity):
    (tmp_path / "m.xml").write_text(f"<!DOCTYPE feed [<!ENTITY a {entity}>]><feed><title>&a;</title></feed>")
    with pytest.raises(hybrid.InputError, match="entities"):
        hybrid.meters(tmp_path / "m.xml")
