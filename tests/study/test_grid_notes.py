import pandas as pd

from hybrid.core.notes import Note
from hybrid.inputs.meters.readings import NO_BILLS
from hybrid.study.grid import with_generation


def test_zeros_that_count_as_import_are_not_reported_as_missing():
    hours = pd.date_range("2018-06-01", periods=48, freq="h", tz="Etc/GMT+6")
    noon = pd.Series(hours.hour == 12, hours)
    readings = pd.DataFrame({"electricity_kwh": 5.0}, hours).mask(noon, axis=0)
    conditions = pd.DataFrame({"ghi_w_m2": 800.0 * noon, "hour": hours.hour})
    found = with_generation(readings, NO_BILLS, conditions, pd.DataFrame({"generation_kwh": 9.0 * noon}), "import")
    notes = {note.name: note.text for note in found.with_notes_of_files([Note("zero_readings", "Taken as missing.")])}
    assert found.readings["import_kwh"][noon].tolist() == [0, 0]
    assert "zero_readings" not in notes
    assert "in 2 hours of generation" in notes["zero_import"]
