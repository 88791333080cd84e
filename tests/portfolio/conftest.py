import pytest

from hybrid.portfolio import clustering
from hybrid.portfolio.levels import models
from hybrid.portfolio.peers import comparison, factors
from hybrid.portfolio.profiles import means, medoids, network
from hybrid.portfolio.stock import learners

LESS_EFFORT = [
    (factors, "TREES", 12),
    (learners, "TREES", 10),
    (clustering, "STARTS", 2),
    (comparison, "FOLDS", 2),
    (models, "SHUFFLES", 3),
    (network, "STEPS", 600),
    (medoids, "SAMPLE", 200),
    (means, "SAMPLE", 100),
]


@pytest.fixture(scope="module", autouse=True)
def less_effort():
    """The tests' portfolios are plain enough for few trees, starts, folds and samples. The benchmarks run in full."""
    with pytest.MonkeyPatch.context() as patch:
        for module, name, value in LESS_EFFORT:
            patch.setattr(module, name, value)
        yield
