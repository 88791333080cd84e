"""A portfolio's load profiles at every time scale."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from hybrid.core.notes import Note
from hybrid.core.progress import Progress, silent
from hybrid.portfolio.inputs.buildings import SIMULATED, Buildings
from hybrid.portfolio.inputs.studies import StudyResults
from hybrid.portfolio.profiles.inference import likely_patterns
from hybrid.portfolio.profiles.loads import Load, study_loads
from hybrid.portfolio.profiles.means import mean_levels
from hybrid.portfolio.profiles.network import CALENDAR, CLUSTERS, FIXED, LEAST_WEEKS, compare_inputs, labels_of
from hybrid.portfolio.profiles.patterns import Method, Patterns, find_patterns
from hybrid.portfolio.profiles.schedules import safe_name, schedule_idf
from hybrid.portfolio.profiles.settings import ProfileSettings
from hybrid.portfolio.profiles.vectors import SCALES, Stack, TimeScale

WHOLE = {"week": "a whole week from Monday to Sunday", "year": "readings in all twelve months"}


@dataclass(frozen=True, kw_only=True)
class Profiles:
    name: str
    loads: list[Load]
    method: Method
    scales: dict[TimeScale, Patterns]
    calendar: pd.DataFrame
    """By building and date: `source`, `working`, the `day`, `week` and `year` pattern, and whether the day's is
    `inferred` for lack of readings."""
    means: pd.DataFrame
    network: pd.DataFrame | None
    notes: list[Note]

    def matrix(self) -> pd.DataFrame:
        """The one-hot schedule matrix: a row per building and date, and a column per pattern."""
        hot = {name: self.calendar[scale] == name for scale, each in self.scales.items() for name in each.means.index}
        return self.calendar[["source", "inferred"]].join(pd.DataFrame(hot).astype(int))

    def schedules(self) -> dict[str, str]:
        """EnergyPlus text for each building, by a name that is fit for a file."""
        texts: dict[str, str] = {}
        taken, rows = set[str](), self.calendar.groupby("building", sort=False).indices
        for load in self.loads:
            name, number = safe_name(load.name), 1
            while name.lower() in taken:
                name = f"{safe_name(load.name)} {(number := number + 1)}"
            taken.add(name.lower())
            labels = self.calendar["day"].iloc[rows[load.name]].set_axis(load.days.index)
            texts[name] = schedule_idf(name, load.days, labels, load.working, simulated=load.source == SIMULATED)
        return texts

    def gain_over(self, rival: str) -> float:
        """By how many percent the clusters lower the held-out CV(RMSE)."""
        assert self.network is not None
        return float(100 * (1 - self.network.loc[CLUSTERS, "cv_rmse"] / self.network.loc[rival, "cv_rmse"]))

    def tables(self) -> dict[str, pd.DataFrame]:
        def stacked(tables: dict[TimeScale, pd.DataFrame]) -> pd.DataFrame:
            return pd.concat(tables, names=["scale"])

        shapes = {
            scale: pd.DataFrame({"medoid": each.medoids.stack(), "mean": each.means.stack()}).rename_axis(
                ["pattern", "step"]
            )
            for scale, each in self.scales.items()
        }
        tables = {
            "calendar": self.calendar,
            "schedule_matrix": self.matrix(),
            "patterns": stacked({scale: each.description for scale, each in self.scales.items()}),
            "shapes": stacked(shapes),
            "choice_of_k": stacked({scale: each.scores for scale, each in self.scales.items()}),
            "mean_levels": self.means,
        }
        return tables if self.network is None else tables | {"network": self.network}

    def summary(self) -> dict[str, Any]:
        scales = {
            scale: {"vectors": len(each.members), "k": each.k, "components": each.components}
            | each.scores.loc[each.k, ["davies_bouldin", "silhouette"]].to_dict()
            | {"simulated_only": list(each.description.query("simulated_only").index)}
            for scale, each in self.scales.items()
        }
        summary = {"buildings": len(self.loads), "distance": self.method.distance, "scales": scales}
        if self.network is None:
            return summary
        gains = {"gain_over_fixed": self.gain_over(FIXED), "gain_over_calendar": self.gain_over(CALENDAR)}
        return summary | {"network": gains | {"cv_rmse": self.network["cv_rmse"].to_dict()}}


def analyse(
    loads: list[Load],
    buildings: Buildings | None,
    settings: ProfileSettings,
    notes: Sequence[Note] = (),
    progress: Progress = silent,
) -> Profiles:
    stack, notes = Stack(loads), list(notes)
    methods = {
        scale: Method(
            distance=settings.distance, band_hours=settings.band_hours, k=settings.k.get(scale), seed=settings.seed
        )
        for scale in SCALES
    }
    scales = {}
    for done, scale in enumerate(SCALES):
        progress("Patterns", done, len(SCALES))
        if patterns := _patterns(stack, loads, scale, methods[scale]):
            scales[scale] = patterns
        else:
            notes.append(Note(f"no_{scale}s", f"No building has {WHOLE[scale]}, so {scale}s have no patterns."))
    progress("Patterns", len(SCALES), len(SCALES))

    days = stack.days
    own = pd.DataFrame({scale: labels_of(days, each) for scale, each in scales.items()})
    calendar = own.assign(day=own["day"].fillna(likely_patterns(days, scales["day"])), inferred=own["day"].isna())
    calendar.insert(0, "working", days["working"])
    calendar.insert(0, "source", days["building"].map({load.name: load.source for load in loads}))
    traits = pd.DataFrame() if buildings is None else buildings.traits.assign(use_type=buildings.facts["use_type"])
    network = compare_inputs(loads, traits, methods, progress) if settings.network else None
    if network is None and settings.network:
        notes.append(Note("no_network", f"Comparing the inputs needs a building with {LEAST_WEEKS} weeks of readings."))
    return Profiles(
        name=settings.name or (loads[0].name if len(loads) == 1 else "Portfolio"),
        loads=loads,
        method=methods["day"],
        scales=scales,
        calendar=calendar.set_axis(stack.hourly.index),
        means=mean_levels(stack, loads, traits.get("use_type", pd.Series(dtype=str)), settings.seed),
        network=network,
        notes=notes,
    )


def _patterns(stack: Stack, loads: Sequence[Load], scale: TimeScale, method: Method) -> Patterns | None:
    vectors = stack.vectors(scale)
    counts = vectors.index.get_level_values("building").isin([load.name for load in loads if load.counts])
    return find_patterns(scale, vectors, counts, method)


def study_patterns(study: StudyResults, seed: int = 0) -> Patterns | None:
    """The day patterns of a study's readings, and those that only its simulations have. None without a week of them."""
    loads = [load for load in study_loads(study) if load.days[0].count()]
    if study.readings is None or not loads[0].counts or loads[0].days[0].count() < 7:
        return None
    return _patterns(Stack(loads), loads, "day", Method(seed=seed))
