"""Peer groups set against use types, on buildings that had no part in their lines."""

import numpy as np
import pandas as pd

from hybrid.core.errors import InputError
from hybrid.core.progress import Progress
from hybrid.portfolio.inputs.buildings import EUI, WEIGHT
from hybrid.portfolio.peers.groups import BY_PEERS, BY_USE, fit_groups
from hybrid.portfolio.peers.lines import QUARTILES, Sample
from hybrid.portfolio.statistics import pinball

TOGETHER = "one group"
FOLDS = 5


def compare_groupings(
    facts: pd.DataFrame, traits: pd.DataFrame, placed: pd.DataFrame, *, k: int | None, seed: int, progress: Progress
) -> pd.DataFrame:
    """By grouping: its count of `groups`, two cluster indices among the factors, and the held-out `pinball_kwh_m2`."""
    from sklearn.metrics import calinski_harabasz_score, davies_bouldin_score

    labels = {BY_PEERS: placed["group"], BY_USE: facts["use_type"].fillna(""), TOGETHER: pd.Series("", facts.index)}
    if labels[BY_USE].nunique() < 2:
        del labels[BY_USE]
    lines = _held_out_lines(facts, traits, k, seed, progress)
    points = placed.filter(regex=r"^F\d+$")
    indices = {"davies_bouldin": davies_bouldin_score, "calinski_harabasz": calinski_harabasz_score}
    rows = [
        {"groups": each.nunique()}
        | {key: index(points, each) if 1 < each.nunique() < len(each) else np.nan for key, index in indices.items()}
        | {"pinball_kwh_m2": pinball(facts[EUI], lines[name], list(QUARTILES.values()), facts[WEIGHT])}
        for name, each in labels.items()
    ]
    return pd.DataFrame(rows, pd.Index(list(labels), name="grouping"))


def _held_out_lines(
    facts: pd.DataFrame, traits: pd.DataFrame, k: int | None, seed: int, progress: Progress
) -> dict[str, np.ndarray]:
    """By grouping, the lines that each building is judged by when the whole method is fitted without its fold."""
    folds = np.random.default_rng(seed).permutation(len(facts)) % FOLDS
    lines = {name: np.empty((len(facts), len(QUARTILES))) for name in (BY_PEERS, BY_USE, TOGETHER)}
    for fold in range(FOLDS):
        progress("Held-out buildings", fold, FOLDS)
        held, seen = folds == fold, folds != fold
        for each in lines.values():
            each[held] = Sample.of(facts[seen]).lines()
        try:
            model = fit_groups(facts[seen], traits[seen], k=k, seed=seed).model
        except InputError:  # Without this fold the rest cannot be grouped, so the lines of all of them stand.
            continue
        for grouping in (BY_PEERS, BY_USE):
            lines[grouping][held] = model.ranking_by(grouping).place(facts[held], traits[held])[list(QUARTILES)]
    progress("Held-out buildings", FOLDS, FOLDS)
    return lines
