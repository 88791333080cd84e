"""A driver's typical working day, by fuzzy c-means."""

import numpy as np
import pandas as pd

from hybrid.inputs.calendar import WORKING

CLUSTER_COUNTS = (2, 3, 4)
SAME_PATTERN = 0.25
"""Clusters whose centres differ by less than this share are one pattern, cut in two."""


def typical_working_day(values: pd.Series, days: pd.DataFrame) -> pd.Series:
    """The mean, by civil hour, of the working days that follow the commonest pattern.

    Closures and half days form clusters of their own, so they do not pull the typical day down.
    """
    from skfuzzy.cluster import cmeans

    working = days["day_type"] == WORKING
    # A driver that is used only on days off, as in a church, takes its level from those.
    working |= not values[working].any()
    profiles = values[working].groupby([days["date"], days["hour"]]).mean().unstack().interpolate(axis=1, limit=2)
    profiles = profiles[profiles.max(axis=1) > 0]
    whole = profiles.dropna()
    if len(whole.drop_duplicates()) <= max(CLUSTER_COUNTS):
        return (whole if len(whole) else profiles).median().reindex(range(24)).fillna(0)

    rng = np.random.default_rng(0)
    starts = (rng.dirichlet(np.ones(count), len(whole)).T for count in CLUSTER_COUNTS)
    results = (cmeans(whole.to_numpy().T, len(start), m=2, error=1e-6, maxiter=300, init=start) for start in starts)
    centres, membership, *_ = max(results, key=lambda result: result[-1])  # by the partition coefficient
    labels = membership.argmax(axis=0)
    commonest = centres[np.bincount(labels).argmax()]
    alike = np.linalg.norm(centres - commonest, axis=1) <= SAME_PATTERN * np.linalg.norm(commonest)
    return whole[alike[labels]].mean()
