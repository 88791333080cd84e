"""Which schedule input lets one small network predict every building's held-out weeks best."""

import warnings
from collections.abc import Callable, Mapping, Sequence

import numpy as np
import pandas as pd

from hybrid.core.metrics import error_measures
from hybrid.core.progress import Progress
from hybrid.portfolio.profiles.inference import likely_patterns
from hybrid.portfolio.profiles.loads import Load
from hybrid.portfolio.profiles.means import OFFICE_HOURS
from hybrid.portfolio.profiles.medoids import nearest
from hybrid.portfolio.profiles.patterns import Method, Patterns, find_patterns
from hybrid.portfolio.profiles.vectors import SCALES, Stack, TimeScale

FIXED, CALENDAR, CLUSTERS, LEAKY = "fixed schedule", "calendar", "clusters", "clusters, from the day's own load"
LEAST_WEEKS = 8
HIDDEN_UNITS = 30
TRAINING_HOURS, STEPS, BATCH = 100_000, 4000, 256
Inputs = Callable[[np.ndarray, np.ndarray], np.ndarray]
"""From rows of `Stack.days` and hours of the day to a network's inputs."""


def held_out_days(stack: Stack) -> np.ndarray:
    """Every fourth week in which any building has readings."""
    weeks = np.sort(stack.days.loc[stack.days["mean"].notna(), "week"].unique())
    return stack.days["week"].isin(weeks[3::4]).to_numpy()


def compare_inputs(
    loads: Sequence[Load], traits: pd.DataFrame, methods: Mapping[TimeScale, Method], progress: Progress
) -> pd.DataFrame | None:
    """By input: `cv_rmse` of all held-out hours, each as a share of its building's mean, the `median_cv_rmse` of the
    buildings, `r2` and `hours`. None without eight weeks of readings.
    """
    loads = [load for load in loads if load.counts and load.days[0].count() >= 7 * LEAST_WEEKS]
    if not loads:
        return None
    stack = Stack(loads)
    days, held_out, kwh = stack.days, held_out_days(stack), stack.hourly.to_numpy()
    low, span = stack.day_range(~held_out).to_numpy().T[:, :, None]
    mean = days["mean"].mask(held_out).groupby(days["building"]).transform("mean").to_numpy()[:, None]
    whole = np.isfinite(kwh[:, 0] + low[:, 0] + span[:, 0]) & (mean[:, 0] > 0)
    fitting, judged = np.flatnonzero(whole & ~held_out), np.flatnonzero(whole & held_out)
    if not len(judged) or not len(fitting):
        return None
    shared = _shared_inputs(stack, loads, traits, (mean - low) / span)
    seed = methods["day"].seed
    rows, hours = np.divmod(np.random.default_rng(seed).permutation(24 * len(fitting))[:TRAINING_HOURS], 24)
    rows, scores = fitting[rows], {}
    inputs = _schedule_inputs(stack, held_out, methods)
    for done, (name, schedule) in enumerate(inputs.items()):
        progress("Networks", done, len(inputs))
        target = ((kwh - low) / span)[rows, hours]
        predict = _train(np.hstack([shared(rows, hours), schedule(rows, hours)]), target, seed)
        each_hour = (np.full(len(judged), hour) for hour in range(24))
        scaled = np.column_stack([predict(np.hstack([shared(judged, at), schedule(judged, at)])) for at in each_hour])
        true, predicted = kwh[judged] / mean[judged], (low[judged] + span[judged] * scaled) / mean[judged]
        pooled = error_measures(true.ravel(), predicted.ravel())
        buildings = days.iloc[judged].groupby("building").indices.values()
        each = [error_measures(true[own].ravel(), predicted[own].ravel())["cv_rmse"] for own in buildings]
        scores[name] = (pooled["cv_rmse"], float(np.nanmedian(each)), pooled["r2"], true.size)
    progress("Networks", len(inputs), len(inputs))
    columns = ["cv_rmse", "median_cv_rmse", "r2", "hours"]
    return pd.DataFrame(list(scores.values()), pd.Index(list(scores), name="input"), columns)


def _shared_inputs(stack: Stack, loads: Sequence[Load], traits: pd.DataFrame, load_factor: np.ndarray) -> Inputs:
    """What all the networks know: the building's traits and mean load, and the weather."""
    traits = traits.reindex([load.name for load in loads]).assign(log_area=np.log([load.area_m2 for load in loads]))
    coded = pd.get_dummies(traits, dtype=float)
    coded = coded.fillna(coded.median()).fillna(0).reindex(stack.days["building"]).to_numpy()
    hourly_c = np.vstack([load.days * np.nan if load.temperature_c is None else load.temperature_c for load in loads])
    known = np.isfinite(hourly_c[:, 0])
    hourly_c[~known] = hourly_c[known].mean() if known.any() else 0
    daily = np.column_stack([coded, load_factor, known, hourly_c.mean(axis=1)])
    return lambda rows, hours: np.column_stack([daily[rows], hourly_c[rows, hours]])


def _schedule_inputs(stack: Stack, held_out: np.ndarray, methods: Mapping[TimeScale, Method]) -> dict[str, Inputs]:
    days = stack.days
    month, weekday, working = (days[name].to_numpy() for name in ("month", "weekday", "working"))
    season = np.eye(4)[month % 12 // 3]
    likely, own, fitted = {}, {}, {}
    for scale in SCALES:
        vectors = stack.vectors(scale, ~held_out)
        if patterns := find_patterns(scale, vectors, np.ones(len(vectors), bool), methods[scale]):
            fitted[scale] = patterns
            own[scale] = labels_of(days, patterns)
            likely[scale] = own[scale] if scale == "year" else likely_patterns(days, patterns)
            if scale != "year":
                own[scale] = _seen(stack, patterns).fillna(likely[scale])
    return {
        FIXED: lambda rows, hours: np.column_stack(
            [season[rows], working[rows], OFFICE_HOURS[hours], working[rows] & OFFICE_HOURS[hours]]
        ),
        CALENDAR: lambda rows, hours: np.column_stack([month[rows], weekday[rows], hours]),
        CLUSTERS: _matrix_inputs(likely, fitted),
        LEAKY: _matrix_inputs(own, fitted),
    }


def labels_of(days: pd.DataFrame, patterns: Patterns) -> pd.Series:
    """For each row of `Stack.days`, the pattern of its own day, week or year, if that is whole."""
    return _by_day(days, patterns.members["pattern"])


def _by_day(days: pd.DataFrame, labels: pd.Series) -> pd.Series:
    return labels.reindex(pd.MultiIndex.from_frame(days[list(labels.index.names)])).set_axis(days.index)


def _seen(stack: Stack, patterns: Patterns) -> pd.Series:
    """Labels from each day's or week's own load, held out or not, as the published comparison has them."""
    vectors = stack.vectors(patterns.scale)
    found = nearest(vectors.to_numpy(), patterns.medoids.to_numpy(), 0)[0]
    return _by_day(stack.days, pd.Series(patterns.medoids.index[found], vectors.index))


def _matrix_inputs(labels: Mapping[TimeScale, pd.Series], fitted: Mapping[TimeScale, Patterns]) -> Inputs:
    """The one-hot labels, the part of the day between change points, and the day pattern's value in that hour."""
    hot = np.hstack(
        [labels[scale].to_numpy()[:, None] == each.means.index.to_numpy() for scale, each in fitted.items()]
    )
    day = fitted["day"]
    pattern, means = day.means.index.get_indexer(labels["day"]), day.means.to_numpy()
    corners = sorted({hour for hours in day.description["change_points"] for hour in hours})
    part = np.eye(len(corners) + 1)[np.searchsorted(corners, np.arange(24), "right")]
    return lambda rows, hours: np.column_stack([hot[rows], part[hours], means[pattern[rows], hours]])


def _train(inputs: np.ndarray, target: np.ndarray, seed: int) -> Callable[[np.ndarray], np.ndarray]:
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.neural_network import MLPRegressor
    from threadpoolctl import threadpool_limits

    centre, spread = inputs.mean(axis=0), inputs.std(axis=0)
    spread[spread < 1e-9] = np.inf
    level, size = target.mean(), target.std() or 1
    epochs = int(np.clip(STEPS * BATCH // len(inputs), 1, 200))
    network = MLPRegressor(
        hidden_layer_sizes=[HIDDEN_UNITS],
        activation="logistic",
        batch_size=min(BATCH, len(inputs)),
        learning_rate_init=0.02,
        max_iter=epochs,
        random_state=seed,
    )
    scaled, wanted = ((inputs - centre) / spread).astype(np.float32), ((target - level) / size).astype(np.float32)
    with warnings.catch_warnings(), threadpool_limits(1):
        warnings.simplefilter("ignore", ConvergenceWarning)
        network.fit(scaled, wanted)
        # Smaller steps at the end, so that the comparison does not turn on the last batch.
        network.set_params(warm_start=True, learning_rate_init=0.003, max_iter=epochs // 3 + 1).fit(scaled, wanted)
    return lambda rows: level + size * network.predict(((rows - centre) / spread).astype(np.float32))
