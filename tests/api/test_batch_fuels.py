import io

import pandas as pd
import pytest
from typer.testing import CliRunner

import hybrid
from hybrid.building.loading import load
from hybrid.cli import app
from hybrid.core.columns import ALWAYS, GRID, fuels_in
from hybrid.inputs.references import locate
from tools.site_energy import site_energy

pytestmark = pytest.mark.engine

SHED = """
Version,25.2; Building,Shed; Timestep,4; RunPeriod,Day,3,20,,3,20;
GlobalGeometryRules,UpperLeftCorner,Counterclockwise,World;
Schedule:Constant,On,,1; Schedule:Constant,Hot,,60; Schedule:Constant,Cool,,10;
Material,Slab,Rough,0.1,0.5,1000,1000; Construction,Roof,Slab; Zone,Room,,,,,,,3,300,100;
BuildingSurface:Detailed,Top,Roof,Roof,Room,,Outdoors,,SunExposed,WindExposed,,4, 0,10,3, 0,0,3, 10,0,3, 10,10,3;
ElectricEquipment,Plugs,Room,On,EquipmentLevel,2000;
"""
HEATER = "WaterHeater:Mixed,Tank,1,Hot,2,80,Cycle,20000,,,,{},0.8,,,,,,,,Schedule,Cool,,,100,,100;"
EXTRAS = {
    "gas": HEATER.format("NaturalGas"),
    "oil": HEATER.format("FuelOilNo2"),
    "propane": HEATER.format("Propane"),
    "steam": HEATER.format("DistrictHeatingSteam"),
    "ideal": """HVACTemplate:Thermostat,Stat,,20,,24; HVACTemplate:Zone:IdealLoadsAirSystem,Room,Stat;
        Schedule:Compact,Noon,,Through: 12/31,For: AllDays,Until: 12:00,0,Until: 16:00,1,Until: 24:00,0;
        ElectricEquipment,Oven,Room,Noon,EquipmentLevel,20000;""",
    "pv": """Generator:PVWatts,Array,5,20000,Standard,FixedOpenRack;
        ElectricLoadCenter:Generators,List,Array,Generator:PVWatts,20000; ElectricLoadCenter:Inverter:PVWatts,Inverter;
        ElectricLoadCenter:Distribution,Panel,List,Baseload,,,,DirectCurrentWithInverter,Inverter;""",
}
NEW = ["oil_kwh", "propane_kwh", "district_heat_kwh", "district_cooling_kwh", *GRID]


@pytest.fixture(scope="module")
def sheds(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sheds")
    for name, extra in EXTRAS.items():
        (folder / f"{name}.idf").write_text(SHED + extra)
    return {name: folder / f"{name}.idf" for name in EXTRAS}


@pytest.fixture(scope="module")
def table(sheds):
    return hybrid.simulate(list(sheds.values()), "tmy3:Chicago").set_axis(list(sheds))


@pytest.mark.parametrize("name", EXTRAS)
def test_the_fuels_add_up_to_the_engines_own_site_energy(sheds, table, name):
    own = site_energy(load(sheds[name]), locate("tmy3:Chicago", sheds[name]).read_text())
    row = table.loc[name]
    total = row[fuels_in(table)].sum()
    assert total == pytest.approx(own.total_kwh, rel=1e-3)
    assert total - row["electricity_kwh"] + row["import_kwh"] - row["export_kwh"] == pytest.approx(
        own.net_kwh, rel=1e-3
    )


def test_a_batch_has_a_column_for_each_fuel_that_some_run_uses(table):
    assert list(table) == ["run", "model", "weather", *ALWAYS, *NEW, "peak_electricity_kw", "error"]
    assert table.loc["oil", "oil_kwh"] == pytest.approx(table.loc["gas", "gas_kwh"])
    assert {column: table.index[table[column] != 0].tolist() for column in NEW if column != "import_kwh"} == {
        "oil_kwh": ["oil"],
        "propane_kwh": ["propane"],
        "district_heat_kwh": ["steam", "ideal"],
        "district_cooling_kwh": ["ideal"],
        "generation_kwh": ["pv"],
        "export_kwh": ["pv"],
    }
    assert table["import_kwh"].drop("pv").equals(table["electricity_kwh"].drop("pv"))
    assert 0 < table.loc["pv", "import_kwh"] < table.loc["pv", "electricity_kwh"] == pytest.approx(48)


def test_a_batch_on_gas_and_electricity_has_no_further_column(sheds, table):
    columns = list(hybrid.simulate(sheds["gas"], "tmy3:Chicago"))
    assert columns == ["run", "model", "weather", *ALWAYS, "peak_electricity_kw", "error"]


@pytest.mark.parametrize(("by", "when"), [("hour", "timestamp"), ("month", "month")])
def test_the_csv_has_the_last_runs_fuels_from_its_first_row_and_no_figure_for_a_failure(
    sheds, table, tmp_path, monkeypatch, by, when
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "bad.idf").write_text(SHED + "Timestep,many;")
    models = ["bad.idf", str(sheds["gas"]), str(sheds["pv"])]
    result = CliRunner().invoke(app, ["simulate", *models, "--weather", "tmy3:Chicago", "--by", by])
    rows = pd.read_csv(io.StringIO(result.stdout), index_col="run")
    assert list(rows)[2:11] == [when, *ALWAYS, *GRID]
    assert rows.loc[[1], [*ALWAYS, *GRID]].isna().all(axis=None)
    totals = rows.loc[[2, 3], list(GRID)].groupby("run").sum()
    assert totals.to_numpy() == pytest.approx(table.loc[["gas", "pv"], list(GRID)].to_numpy())


def test_a_swept_file_is_read_as_it_is_now_and_is_not_replaced(tmp_path):
    text = SHED + "Schedule:File,Use,,usual.csv,1,0; Lights,Lamps,Room,Use,LightingLevel,1000;"
    (tmp_path / "m.idf").write_text(text)
    (tmp_path / "usual.csv").write_text("1\n" * 8760)
    other, field = tmp_path / "other.csv", "Schedule:File.Use.File_Name"
    for share in (0.5, 0.25):
        other.write_text(f"{share}\n" * 8760)
        table = hybrid.simulate(tmp_path / "m.idf", "tmy3:Chicago", sweep={field: [str(other)]})
        assert table["lighting_kwh"][0] == pytest.approx(24 * share)
    arguments = ["simulate", str(tmp_path / "m.idf"), "--weather", "tmy3:Chicago", "--set", f"{field}=other.csv"]
    assert "one of the inputs" in CliRunner().invoke(app, [*arguments, "--csv", str(other)]).stderr


def test_timestamps_follow_a_sweep_of_the_run_period(sheds):
    hours = hybrid.simulate(sheds["gas"], "tmy3:Chicago", sweep={"RunPeriod.*.Begin_Year": [2021]}, by="hour")
    assert hours["timestamp"][0].isoformat() == "2021-03-20T00:00:00-06:00"
