import pytest

from hybrid.portfolio import clustering
from hybrid.portfolio.levels import models
from hybrid.portfolio.peers import comparison, factors
from hybrid.portfolio.profiles import network
from hybrid.portfolio.stock import learners

LESS_EFFORT = [
    (factors, "TREES", 12),
    (learners, "TREES", 10),
    (clustering, "STARTS", 2),
    (comparison, "FOLDS", 2),
    (models, "SHUFFLES", 3),
    (network, "STEPS", 1000),
]


@pytest.fixture(scope="module", autouse=True)
def less_effort():
    """The tests' portfolios are plain enough for few trees, starts and folds. The benchmarks run them all."""
    with pytest.MonkeyPatch.context() as patch:
        for module, name, value in LESS_EFFORT:
            patch.setattr(module, name, value)
        yield
