"""Which traits matter, whether they share factors, and the factors."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import chdtrc

TREES = 150
MOST_DRAWN = 2000
LEAST_TRAITS = 3


def rank_traits(scaled: pd.DataFrame, eui: pd.Series, use_type: pd.Series, seed: int) -> pd.DataFrame:
    """Each trait's share of the importance in a forest for `eui` and one for `use_type`, and whether it is `kept`.

    A forest credits any column of many values. So a trait matters only if it beats a shuffled copy of itself.
    """
    from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

    rng = np.random.default_rng(seed)
    rows = rng.permutation(len(scaled))[:MOST_DRAWN]
    values, count = scaled.to_numpy()[rows], scaled.shape[1]
    both = np.hstack([values, rng.permuted(values, axis=0)])
    options = {"n_estimators": TREES, "min_samples_leaf": 3, "max_features": 1 / 3, "random_state": seed}
    forests = {"eui": RandomForestRegressor(**options).fit(both, np.log(eui.to_numpy()[rows]))}
    if use_type.nunique() > 1:
        typed = use_type.iloc[rows].notna().to_numpy()
        forests["use_type"] = RandomForestClassifier(**options).fit(both[typed], pd.factorize(use_type)[0][rows][typed])
    found = pd.DataFrame({name: forest.feature_importances_ for name, forest in forests.items()})
    own, shuffled = found[:count].set_axis(scaled.columns), found[count:].set_axis(scaled.columns)
    margin = (own - shuffled).min(axis=1)
    kept = (margin > 0) | (margin.rank(ascending=False, method="first") <= LEAST_TRAITS)
    ranking = (own / own.sum()).reindex(columns=["eui", "use_type"]).assign(kept=kept).rename_axis("trait")
    return ranking.sort_values(["kept", "eui"], ascending=False)


@dataclass(frozen=True)
class FactorAnalysis:
    kmo: float
    """Kaiser-Meyer-Olkin. Under 0.5, the traits have little in common."""
    bartlett_chi2: float
    bartlett_p: float
    eigenvalues: np.ndarray
    loadings: pd.DataFrame
    weights: np.ndarray
    """Regression scores are the scaled traits times these."""


def find_factors(scaled: pd.DataFrame) -> FactorAnalysis:
    """Principal components with an eigenvalue above 1, after varimax rotation with Kaiser's normalisation."""
    from sklearn.decomposition import PCA
    from statsmodels.multivariate.factor_rotation import rotate_factors

    (n, p), correlation = scaled.shape, np.atleast_2d(np.corrcoef(scaled, rowvar=False))
    # The variances of standardised traits' components are the eigenvalues of their correlation matrix.
    pca = PCA(svd_solver="covariance_eigh").fit((scaled / scaled.std()).to_numpy())
    eigenvalues, vectors = np.pad(pca.explained_variance_, (0, p - pca.n_components_)), pca.components_.T
    count = max(1, int((eigenvalues > 1 + 1e-9).sum()))
    loadings = vectors[:, :count] * np.sqrt(eigenvalues[:count])
    if count > 1:
        size = np.linalg.norm(loadings, axis=1, keepdims=True).clip(1e-12)
        loadings = rotate_factors(loadings / size, "varimax")[0] * size
    loadings = loadings[:, np.argsort(-(loadings**2).sum(axis=0))]
    loadings *= np.sign(loadings[np.abs(loadings).argmax(axis=0), range(count)])

    inverse = np.linalg.inv(correlation + 1e-9 * np.eye(p))
    partial, apart = inverse / np.sqrt(np.outer(np.diag(inverse), np.diag(inverse))), ~np.eye(p, dtype=bool)
    shared, unique = (correlation[apart] ** 2).sum(), (partial[apart] ** 2).sum()
    chi2 = -(n - 1 - (2 * p + 5) / 6) * np.log(eigenvalues.clip(1e-12)).sum()
    return FactorAnalysis(
        kmo=float(shared / (shared + unique)) if shared else np.nan,
        bartlett_chi2=float(chi2),
        bartlett_p=float(chdtrc(p * (p - 1) / 2, chi2)),
        eigenvalues=eigenvalues,
        loadings=pd.DataFrame(loadings, scaled.columns.rename("trait"), [f"F{n + 1}" for n in range(count)]),
        weights=loadings @ np.linalg.inv(loadings.T @ loadings),
    )
