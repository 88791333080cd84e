from itertools import product

import numpy as np
import pandas as pd
import pytest

import hybrid
from hybrid.building import outputs
from hybrid.building.curves import fit_curves
from hybrid.building.loading import load
from hybrid.inputs.plant_tables import PlantTable, read_plant_table

CHILLER = PlantTable(file="t.csv", chiller="*")


def capacity_kw(water, condenser):
    return 150 + 4 * (water - 7) - 1.5 * (condenser - 30)


def power_kw(water, condenser, load_kw):
    ratio = load_kw / capacity_kw(water, condenser)
    full = capacity_kw(water, condenser) * (
        0.25 - 0.006 * (water - 7) + 0.007 * (condenser - 30) + 1e-4 * (condenser - 30) ** 2
    )
    return full * (0.15 + 0.35 * ratio + 0.5 * ratio**2)


def catalogue():
    rows = pd.DataFrame(
        product((5, 7, 10), (10, 20, 30, 40), (0.1, 0.5, 0.75, 1)),
        columns=["chilled_water_c", "condenser_c", "part_load"],
    )
    rows["capacity_kw"] = capacity_kw(rows["chilled_water_c"], rows["condenser_c"])
    return rows.assign(
        power_kw=power_kw(rows["chilled_water_c"], rows["condenser_c"], rows["capacity_kw"] * rows["part_load"])
    )


@pytest.mark.engine
def test_energyplus_draws_the_power_of_the_manufacturers_table(example_model, rig, tmp_path):
    catalogue().to_csv(tmp_path / "t.csv", index=False)
    model = load(example_model)
    (fit,) = fit_curves(model, CHILLER, tmp_path / "t.csv")
    assert fit.held_out
    assert fit.cv_rmse < 0.1
    building = rig(model, "2018-07-18", "2018-07-18")
    outputs.report_only(model)
    names = (
        "Evaporator Outlet Temperature",
        "Condenser Inlet Temperature",
        "Evaporator Cooling Rate",
        "Electricity Rate",
    )
    for name in names:
        model.add("Output:Variable", Variable_Name=f"Chiller {name}", Reporting_Frequency="Hourly")
    hourly = building.simulate(model.text()).hourly.iloc[9:15]
    water, condenser, load_w, power_w = (hourly[f"CHILLER,CHILLER {name.upper()}"] for name in names)
    assert power_w.tolist() == pytest.approx((1000 * power_kw(water, condenser, load_w / 1000)).tolist(), rel=0.02)


@pytest.mark.parametrize("seed", range(3))
def test_a_noisy_trend_at_one_set_point_gives_curves_that_hold_on_other_rows(example_model, tmp_path, seed):
    rng = np.random.default_rng(seed)
    water, condenser, load_kw = rng.normal(7, 0.15, 400), rng.uniform(15, 35, 400), rng.uniform(20, 120, 400)
    power = power_kw(water, condenser, load_kw) * rng.normal(1, 0.03, 400) * (np.arange(400) % 10 > 0)
    hours = pd.date_range("2024-07-01", periods=400, freq="h")
    pd.DataFrame({"CHWST": water * 1.8 + 32, "OAT": condenser, "Tons": load_kw / 3.516853, "kW": power}, hours).to_csv(
        tmp_path / "t.csv"
    )
    columns = {"CHWST": "chilled_water_f", "OAT": "condenser_c", "Tons": "load_tons", "kW": "power_kw"}
    entry = CHILLER.model_copy(update={"columns": columns})
    with pytest.raises(hybrid.InputError, match="Set capacity_kw"):
        fit_curves(load(example_model), entry, tmp_path / "t.csv")
    (fit,) = fit_curves(load(example_model), entry.model_copy(update={"capacity_kw": 150}), tmp_path / "t.csv")
    assert (fit.rows, fit.cv_rmse < 5) == (360, True)
    assert fit.written["eir"][1:3] == [0, 0]


def test_a_table_as_people_save_it_reads_like_a_clean_one(tmp_path):
    clean = catalogue()
    clean.to_csv(tmp_path / "a.csv", index=False)
    saved = clean.assign(part_load=100 * clean["part_load"]).set_axis(
        ["Chilled Water (C)", "CONDENSER_C", "Part load pct", "Capacity kW", "Power [kW]"], axis=1
    )
    (tmp_path / "b.csv").write_text("Chiller data\n\n" + saved.to_csv(index=False, sep=";", decimal=",") + ";;;;\n")
    one, other = (read_plant_table(tmp_path / name, CHILLER).to_numpy(float) for name in ("a.csv", "b.csv"))
    assert one == pytest.approx(other)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda rows: rows.drop(columns="power_kw"), "no column for power_kw"),
        (lambda rows: rows.assign(chilled_water_c=44), "Check its unit"),
        (lambda rows: rows.head(2), "needs 4 rows"),
    ],
)
def test_an_unusable_table_is_refused(example_model, tmp_path, change, message):
    change(catalogue()).to_csv(tmp_path / "t.csv", index=False)
    with pytest.raises(hybrid.InputError, match=message):
        fit_curves(load(example_model), CHILLER, tmp_path / "t.csv")


@pytest.mark.engine
def test_a_studys_curves_are_in_the_calibrated_model_and_the_report(new_study):
    catalogue().to_csv(new_study / "chiller.csv", index=False)
    flow = np.linspace(2, 8, 7)
    pd.DataFrame({"flow_l_s": flow, "power_kw": 0.2 + 1.8 * (flow / 8) ** 3}).to_csv(
        new_study / "pump.csv", index=False
    )
    with (new_study / "study.toml").open("a") as study:
        study.write(
            '[[curves]]\nfile = "chiller.csv"\nchiller = "chiller"\n[[curves]]\nfile = "pump.csv"\npump = "Chilled*"\n'
        )
    hybrid.calibrate(new_study)
    model = load(new_study / "results/calibrated.idf")
    (pump,) = (item for item in model.objects("Pump:VariableSpeed") if item.Name.startswith("Chilled"))
    assert pump.obj[9:13] == pytest.approx([0.1, 0, 0, 0.9], abs=1e-6)
    assert pump.Design_Electric_Power_per_Unit_Flow_Rate == pytest.approx(2000 / 0.008)
    assert next(model.objects("Chiller:Electric:EIR")).obj[8] == "hybrid Chiller capacity"
    assert 'id="curves"' in (new_study / "results/report.html").read_text("utf-8")
