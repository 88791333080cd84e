import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import silhouette_score

from hybrid.api.portfolio import load_profiles
from hybrid.core.errors import InputError
from hybrid.inputs import references
from hybrid.portfolio import examples
from hybrid.portfolio.clustering import choose_k, davies_bouldin
from hybrid.portfolio.profiles import network
from hybrid.portfolio.profiles.distance import distances, pairwise
from hybrid.portfolio.profiles.loads import by_day, read_loads
from hybrid.portfolio.profiles.means import cramers_v
from hybrid.portfolio.profiles.medoids import k_medoids, nearest
from hybrid.portfolio.profiles.patterns import Method, change_points
from hybrid.portfolio.profiles.settings import ProfileSettings
from hybrid.portfolio.profiles.vectors import SCALES, Stack
from hybrid.simulation.output import Output
from hybrid.simulation.run import Job, run


def office(days=112, start="2023-01-02", tz=None, seed=0):
    """10 kW, 50 kW from 8 to 18 on weekdays, and 30 kW from 9 to 13 on Saturdays."""
    hours = pd.date_range(start, periods=24 * days, freq="h", tz=tz, name="timestamp")
    weekday = (hours.day_of_week < 5) & (hours.hour >= 8) & (hours.hour < 18)
    saturday = (hours.day_of_week == 5) & (hours.hour >= 9) & (hours.hour < 13)
    noise = np.random.default_rng(seed).normal(0, 0.5, len(hours))
    return pd.Series(10 + 40 * weekday + 20 * saturday + noise, hours, name="Office")


def plain_dtw(a, b, band):
    cost = np.full((len(a) + 1, len(b) + 1), np.inf)
    cost[0, 0] = 0
    for i, j in np.ndindex(len(a), len(b)):
        if abs(i - j) <= band:
            cost[i + 1, j + 1] = (a[i] - b[j]) ** 2 + min(cost[i, j], cost[i + 1, j], cost[i, j + 1])
    return cost[-1, -1] ** 0.5


@pytest.mark.parametrize("band", [0, 1, 2, 24])
def test_distances_are_those_of_the_textbook_recurrence(band):
    rows = np.random.default_rng(band).random((230, 12))
    expected = [[plain_dtw(a, b, band) for b in rows[-3:]] for a in rows[:4]]
    np.testing.assert_allclose(distances(rows[:4], rows[-3:], band), expected, rtol=1e-5)
    np.testing.assert_allclose(pairwise(rows, band)[-3:, :4].T, expected, rtol=1e-5)


def test_indices_have_their_textbook_values():
    assert davies_bouldin(np.array([1.0, 2.0]), np.array([[0, 6], [6, 0.0]])) == 0.5
    assert cramers_v(np.array([0, 0, 1, 1]), np.array([5, 5, 7, 7])) == 1
    assert cramers_v(np.array([0, 0, 1, 1]), np.array([5, 7, 5, 7])) == 0
    loss = pd.Series([100, 60, 20, 17, 15, 14, 13], range(1, 8))
    assert choose_k(loss, pd.Series([np.nan, 0.3, 0.4, 0.5, 0.2, 0.2, 0.9], loss.index)) == 4


def test_the_silhouette_is_scikit_learn_s():
    rows = np.random.default_rng(0).random((60, 5))
    fit = k_medoids(rows, 0, k=4)
    expected = silhouette_score(rows, nearest(rows, rows[fit.rows], 0)[0])
    assert fit.scores.loc[4, "silhouette"] == pytest.approx(expected, abs=1e-5)


def test_change_points_are_the_corners():
    assert change_points(np.interp(range(24), [0, 6, 9, 17, 20, 23], [0, 0, 1, 1, 0, 0])) == [6, 9, 17, 20]


@pytest.mark.parametrize("distance", ["dtw", "euclidean", "dtw-pca"])
def test_weekdays_saturdays_and_sundays_are_found(distance):
    result = load_profiles(office(), distance=distance, network=False)
    labels = result.calendar.loc["Office", "day"]
    assert list(labels.groupby(labels.index.day_of_week).unique().str.join("")) == ["D3"] * 5 + ["D2", "D1"]
    assert (result.matrix().filter(regex=r"^D\d").sum(axis=1) == 1).all()
    assert "no_years" in [note.name for note in result.notes]


def test_days_follow_the_wall_clock_through_daylight_saving(tmp_path):
    utc = office(tz="Europe/Berlin").tz_convert("UTC").rename("electricity_kwh")
    utc.to_csv(path := tmp_path / "hall.csv")
    days = load_profiles(path, timezone="Europe/Berlin", network=False).loads[0].days
    assert (days.loc[days.index.day_of_week < 5, [7, 8]].dropna().round(-1) == [10, 50]).all(axis=None)
    with pytest.raises(InputError, match="Set timezone"):
        load_profiles(path)


def test_a_meter_of_import_is_a_building_s_load(tmp_path):
    office(days=14).rename("Import kWh").to_csv(path := tmp_path / "hall.csv")
    (load,) = read_loads(ProfileSettings(meters=path, timezone="Asia/Tokyo"), [])[0]
    assert load.days.sum().sum() == pytest.approx(office(days=14).sum())


def test_short_gaps_are_bridged_and_long_ones_get_a_likely_pattern():
    hourly = office()
    hourly.iloc[[3, 4, *range(24 * 12 + 3, 24 * 12 + 6)]] = np.nan
    assert list(np.flatnonzero(by_day(hourly)[0].isna())) == [12]
    calendar = load_profiles(hourly, network=False).calendar
    assert calendar.iloc[12][["day", "inferred"]].tolist() == ["D2", True]


def test_day_types_of_unseen_weeks_come_from_the_calendar():
    hourly = office()
    labels = load_profiles(hourly.mask(np.arange(len(hourly)) // 168 % 4 == 3), network=False).calendar["day"]
    assert list(labels.iloc[21:28]) == ["D3"] * 5 + ["D2", "D1"]


def test_held_out_loads_do_not_reach_the_network():
    def inputs(hourly):
        stack = Stack(read_loads(ProfileSettings(meters=hourly), [])[0])
        found = network._schedule_inputs(stack, network.held_out_days(stack), dict.fromkeys(SCALES, Method()))
        return {name: each(*np.divmod(np.arange(len(hourly)), 24)) for name, each in found.items()}

    hourly = office()
    usual, changed = inputs(hourly), inputs(hourly.mask(np.arange(len(hourly)) // 168 % 4 == 3, 500))
    np.testing.assert_array_equal(usual[network.CLUSTERS], changed[network.CLUSTERS])
    assert (usual[network.LEAKY] != changed[network.LEAKY]).any()


def test_patterns_beat_both_other_inputs_where_buildings_keep_other_hours():
    meters = examples.profiles(count=3)["meters"][: 24 * 84][["Office 1", "Theatre 1"]]
    result = load_profiles(meters)
    assert min(result.gain_over(network.FIXED), result.gain_over(network.CALENDAR)) > 25
    assert result.network["hours"].iloc[0] == 2 * 3 * 168


@pytest.mark.engine
def test_energyplus_gives_each_date_its_pattern(tmp_path):
    hourly = office(days=28, start="2023-02-20").rename("Café; 1, !x")
    ((name, text),) = load_profiles(hourly, network=False).schedules().items()
    model = f"""Version, 25.2; Building, B; Timestep, 1; SimulationControl, No, No, No, No, Yes;
        GlobalGeometryRules, UpperLeftCorner, Counterclockwise, Relative;
        RunPeriod, P, 2, 20, 2023, 3, 19, 2023, , No, No; Output:Variable, {name} 2023, Schedule Value, Hourly;
        {text}"""
    weather = references.locate("tmy3:Chicago", tmp_path).read_text(encoding="latin-1")
    output = run(Job("schedules", model, weather, len(hourly)), 60)
    assert isinstance(output, Output), output.log
    kwh = output.hourly.iloc[:, -1].to_numpy() * hourly.max()
    assert np.abs(kwh - hourly).max() < 2.5
    assert kwh.sum() == pytest.approx(hourly.sum(), rel=1e-3)


def test_useless_meters_are_named():
    meters = pd.DataFrame({"Good": office(), "Stuck": 5.0, "New": office()[:48]})
    notes = {note.name: note.text for note in load_profiles(meters, network=False).notes}
    assert ("Stuck" in notes["constant_load"], "New" in notes["too_few_days"]) == (True, True)
    with pytest.raises(InputError, match="never changes: Stuck"):
        load_profiles(meters[["Stuck"]])
    with pytest.raises(InputError, match="two series of readings: Office"):
        load_profiles([office(), office()])


def test_identical_days_are_one_pattern():
    hours = office(days=21).index
    assert load_profiles(pd.Series(1.0 + hours.hour, hours)).scales["day"].k == 1
