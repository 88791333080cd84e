"""Whole studies from exports, bills and station weather."""

import html

import pandas as pd
import pytest

import hybrid
from hybrid.study.settings import read_study

ZONE = "America/Chicago"


def append(study, text):
    with (study / "study.toml").open("a", encoding="utf-8") as file:
        file.write(text)


def note_names(calibration):
    return [note.name for note in calibration.notes]


def test_an_export_gives_the_same_calibration_as_the_tidy_file(outcome, new_study, example_model, tmp_path):
    readings = outcome.calibration.readings.dropna().tz_convert(ZONE).tz_localize(None)
    headings = ['Main "A"\n<b> (Wh)', "Lighting (Wh)", "Plugs (Wh)", "HVAC (Wh)", "Gas (Wh)", "hvac_in_use"]
    export = (readings * [1000, 1000, 1000, 1000, 1000, 1]).set_axis(headings, axis=1)
    export.to_excel(tmp_path / "export.xlsx", startrow=3, index_label="Start", engine="openpyxl")
    weather = outcome.study.path(outcome.study.settings.weather[0])
    study = hybrid.init(
        tmp_path / "s", model=example_model, weather=weather, meters=tmp_path / "export.xlsx", timezone=ZONE
    )
    assert read_study(study).settings.meters[0].columns[headings[0]].use == "electricity_kwh"
    append(study, "[period]\nend = 2018-07-02\n[calibration]\nsimulations = 3\n")
    assert hybrid.calibrate(study).after.to_numpy() == pytest.approx(
        hybrid.calibrate(new_study).after.to_numpy(), abs=1e-4
    )


def test_init_marks_what_a_file_leaves_open(example_model, tmp_path):
    (tmp_path / "m.csv").write_text("Time,mels_S\n2018-01-15 00:00,1\n2018-01-15 01:00,2\n")
    with pytest.warns(hybrid.HybridWarning, match="does not give the unit"):
        study = hybrid.init(
            tmp_path / "s", model=example_model, weather="tmy3:Chicago", meters=tmp_path / "m.csv", timezone=ZONE
        )
    assert '# "mels_S" = { use = "equipment", unit = "?" }' in (study / "study.toml").read_text()
    with pytest.raises(hybrid.InputError, match="does not give the unit"):
        hybrid.run(study)


def test_bills_alone_run_to_predictions_that_match_their_totals(new_study, outcome):
    days = outcome.calibration.after[["electricity_kwh", "gas_kwh"]].resample("D").sum()
    bills = days.resample("9D").sum() * [1, 1.5]
    bills.insert(0, "end", (bills.index + pd.Timedelta(days=8)).date)
    bills.set_axis(bills.index.date).to_csv(new_study / "calibration/simulated_meters.csv", index_label="start")
    study = new_study / "study.toml"
    study.write_text(
        study.read_text().replace("[0.3, 0.6, 0.9]", "[0.3, 0.9]").replace("simulations = 3", "simulations = 14")
    )
    result = hybrid.run(new_study)
    gas = result.calibration.billed["gas_kwh"]
    assert gas["measured"].sum() == pytest.approx(bills["gas_kwh"].sum())
    assert gas["after"].sum() == pytest.approx(result.calibration.after["gas_kwh"].sum())
    assert result.usual[["electricity_kwh", "gas_kwh"]].sum().tolist() == pytest.approx(
        bills.iloc[:, 1:].sum().tolist(), rel=0.05
    )
    assert result.training.validation["readings"] == {}
    assert result.calibration.passes is None  # Two months are too few for a verdict on bills.
    shapes = (each["lighting_kwh"][:"2018-05-27"] for each in (result.calibration.operation, result.calibration.before))
    assert pd.Series.corr(*shapes) == pytest.approx(1)
    assert "Bills are compared" in result.report.read_text(encoding="utf-8")


def test_an_excluded_period_is_dropped_and_listed(new_study):
    append(
        new_study, '[[exclude]]\nstart = 2018-05-07\nend = 2018-05-08\nreason = "<New> chiller"\nmeters = ["hvac"]\n'
    )
    readings = hybrid.calibrate(new_study).readings
    assert readings["gas_kwh"].count() - readings["hvac_kwh"].count() == 48
    assert html.escape("(<New> chiller): 48 hours") in (new_study / "results/report.html").read_text(encoding="utf-8")


def test_a_meter_an_hour_out_is_flagged(new_study, outcome):
    path = new_study / "calibration/simulated_meters.csv"
    table = pd.read_csv(path)
    table.assign(hvac_kwh=table["hvac_kwh"].shift(1)).to_csv(path, index=False)
    assert "one_hour_lag" in note_names(hybrid.calibrate(new_study))
    assert "one_hour_lag" not in note_names(outcome.calibration)


def test_station_weather_is_compared_with_the_typical_year(outcome, example_model, tmp_path):
    warmer = outcome.calibration.conditions[["dry_bulb_c", "dew_point_c", "ghi_w_m2"]] + [2, 0, 0]
    warmer.to_csv(tmp_path / "station.csv")
    outcome.calibration.readings.to_csv(tmp_path / "m.csv")
    files = {"model": example_model, "weather": tmp_path / "station.csv", "meters": tmp_path / "m.csv"}
    study = hybrid.init(tmp_path / "s", timezone=ZONE, latitude=41.9, longitude=-87.8, **files)
    append(study, "[calibration]\nsimulations = 2\n")
    calibration = hybrid.calibrate(study)
    assert "weather_of_another_year" not in note_names(calibration)
    warmer_k = calibration.conditions["dry_bulb_c"] - calibration.typical_weather["dry_bulb_c"]
    assert warmer_k.mean() == pytest.approx(2, abs=0.01)  # A station's reading is of its hour's start, not its end.
    assert "typical year for Chicago" in (study / "results/report.html").read_text(encoding="utf-8")


@pytest.mark.engine
def test_readings_across_new_year_cover_both_years(example_model, tmp_path):
    hours = pd.date_range("2019-11-20", "2020-03-05", freq="h", tz=ZONE, name="timestamp")
    pd.DataFrame({"lighting_kwh": 1 + hours.day / 10}, hours).to_csv(tmp_path / "m.csv")
    study = hybrid.init(
        tmp_path / "s", model=example_model, weather="tmy3:Chicago", meters=tmp_path / "m.csv", timezone=ZONE
    )
    append(study, "[calibration]\nsimulations = 2\n")
    lighting = hybrid.calibrate(study).after["lighting_kwh"]
    assert len(lighting) == 8760 + 8784
    assert lighting[["2020-02-29 12:00-06:00", "2020-03-01 12:00-06:00"]].tolist() == pytest.approx(
        [3.9, 1.1], abs=1e-3
    )
