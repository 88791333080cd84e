"""Import, export and generation."""

import tomllib

import numpy as np
import pandas as pd
import pytest

from hybrid import InputError
from hybrid.api.study_text import meter_entries
from hybrid.inputs.meters.layout import Layout
from hybrid.inputs.meters.reading import read_meter_files
from hybrid.inputs.meters.readings import combine

ZONE = "America/Chicago"
USE, MADE, BOUGHT, SOLD, NET = [3, 3, 3, 3], [0, 5, 4, 1], [3, 0, 0, 2], [0, 2, 1, 0], [3, -2, -1, 2]
FLOWS = {"electricity_kwh": USE, "generation_kwh": MADE, "import_kwh": BOUGHT, "export_kwh": SOLD}
LAYOUTS = [
    ({"Import kWh": BOUGHT}, "import"),
    ({"Import kWh": BOUGHT, "Export kWh": SOLD, "PV kWh": MADE}, "import export generation"),
    ({"kWh Delivered": BOUGHT, "kWh Received": SOLD, "Net kWh": NET}, "import export"),
    ({"Electricity (kWh)": BOUGHT, "Export (kWh)": [0, -2, -1, 0]}, "import export"),
    ({"Grid kWh": BOUGHT, "Solar kWh": MADE}, "import generation"),
    ({"Usage kWh": NET}, "import export"),
    ({"Net kWh": NET, "Generation kWh": MADE}, "import export generation"),
    ({"Consumption kWh": USE, "Production kWh": MADE, "Net kWh": NET}, "electricity generation import export"),
    ({"Consumption kWh": USE, "Import kWh": BOUGHT, "Export kWh": SOLD}, "electricity import export"),
    ({"electricity_kwh": USE, "generation_kwh": MADE}, "electricity generation"),
    ({"Consumption kWh": USE, "Export kWh": [0, 0, 0, 0]}, "electricity"),
]


def flows(names):
    return {f"{name}_kwh": FLOWS[f"{name}_kwh"] for name in names.split()}


@pytest.mark.parametrize(("columns", "names"), LAYOUTS)
def test_any_usual_set_of_meters_gives_the_same_flows(table, billed, columns, names):
    assert table(columns).hourly.to_dict("list") == flows(names)
    assert billed(columns) == flows(names)


@pytest.mark.parametrize(("columns", "names"), LAYOUTS)
def test_a_new_study_reads_meters_in_separate_files_as_one_building(tmp_path, columns, names):
    hours = pd.date_range("2023-01-01", periods=4, freq="h", name="Time")
    rows = pd.DataFrame(columns, hours)
    made = rows.filter(regex="PV|Solar|Generation")
    parts = {tmp_path / "a.csv": rows.drop(columns=made.columns), tmp_path / "b.csv": made}
    files = [(path, path.name) for path, part in parts.items() if part.size and not part.to_csv(path)]
    entries = meter_entries(files, ZONE)
    assert [problem for _, problem in entries] == [None] * len(files)
    written = tomllib.loads("".join(text for text, _ in entries))["meters"]
    for layouts in ([Layout(columns=each.get("columns", {})) for each in written], [Layout()] * len(files)):
        read = read_meter_files([(path, layout) for (path, _), layout in zip(files, layouts, strict=True)], ZONE)
        assert combine([(file.path, file.readings()) for file in read], ZONE).hourly.to_dict("list") == flows(names)


def test_a_net_meter_is_split_at_its_own_interval(table):
    hourly = table({"Net kW": [8, -4, -8, 4]}, "15min").hourly
    assert hourly.to_dict("list") == {"import_kwh": [3], "export_kwh": [3]}


def test_a_net_register_may_run_backwards(table):
    hourly = table({"Net reading kWh": np.cumsum([500, *NET])}, cumulative=True).hourly
    assert hourly.to_dict("list") == flows("import export")


@pytest.mark.parametrize("heading", ["Direction", "Any heading"])
def test_row_labels_name_the_flows(lines, heading):
    flow = {"Consumption": BOUGHT, "Export": SOLD}
    rows = [f"Electricity,{way},2023-01-01 0{h}:00,{kwh}" for way in flow for h, kwh in enumerate(flow[way])]
    assert lines(f"Fuel,{heading},Time,kWh", *rows).hourly.to_dict("list") == flows("import export")


def test_glitches_are_not_export_but_a_small_array_is(table):
    kwh = np.random.default_rng(0).uniform(5, 10, 1500).round(2)
    kwh[[100, 400, 401, 900]] = -3, -999, -999, -48211
    assert table({"kWh": kwh}).hourly.isna().sum().to_dict() == {"electricity_kwh": 4}
    kwh[1000:1010] = -np.arange(1, 11) / 10
    assert table({"kWh": kwh}).hourly["export_kwh"][1000:1010].sum() == pytest.approx(5.5)
    assert list(table({"kWh": kwh}, negative="missing").hourly) == ["electricity_kwh"]


def test_an_inverters_standby_is_no_gap(table):
    assert table({"PV kW": [-0.01, 5, 4, -0.01]}).hourly["generation_kwh"].tolist() == [0, 5, 4, 0]


def test_a_net_feed_is_not_added_to_the_buildings_use(table):
    feeds = {"A kWh": NET, "B kWh": USE}
    with pytest.raises(InputError, match="net of export"):
        table(feeds, columns={"*": "electricity"})
    assert table(feeds, columns={"*": "import"}).hourly.sum().to_dict() == {"import_kwh": 17, "export_kwh": 3}


@pytest.mark.parametrize(
    ("bought", "sold"),
    [
        ("Usage", "Excess generation"),
        ("Energy purchased", "Energy sold"),
        ("Bezug", "Einspeisung"),
        ("A+", "A-"),
        ("1.8.0", "2.8.0"),
        ("1-0:1.29.0", "1-0:2.29.0"),
    ],
)
def test_import_and_export_are_known_by_their_other_names(table, bought, sold):
    read = table({f"{bought} (kWh)": [5, 0, 3], f"{sold} (kWh)": [0, 2, 0]})
    assert read.hourly.sum().to_dict() == {"import_kwh": 8, "export_kwh": 2}


def test_use_net_of_solar_is_not_generation(billed):
    assert billed({"Electricity net of solar (kWh)": [90, 85, 70]}) == {"import_kwh": [90, 85, 70]}
    assert billed({"Use net of PV (kWh)": [90, -5, 70]}) == {"import_kwh": [90, 0, 70], "export_kwh": [0, 5, 0]}


def test_flows_of_no_stated_kind_are_refused_with_the_uses_that_they_may_have(table):
    with pytest.raises(ValueError, match=r'"import" for .* "export" for'):
        table({"Inflow (kWh)": [5, 0, 3], "Outflow (kWh)": [0, 2, 0]})
