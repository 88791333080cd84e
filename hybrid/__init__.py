"""Calibrate an EnergyPlus model to meter data, and predict operation the building has never seen."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from hybrid.errors import HybridError, HybridWarning, InputError, SimulationError

if TYPE_CHECKING:
    from hybrid.files import meters, weather
    from hybrid.pipeline import augment, calibrate, predict, run, train
    from hybrid.scaffold import init
    from hybrid.scenarios.files import Scenario

__version__ = "0.1.0"
__all__ = [
    "HybridError",
    "HybridWarning",
    "InputError",
    "Scenario",
    "SimulationError",
    "augment",
    "calibrate",
    "init",
    "meters",
    "predict",
    "run",
    "train",
    "weather",
]


def __getattr__(name: str) -> Any:
    """Import on first use, so that `hybrid --help` does not wait for pandas."""
    if name not in __all__:
        raise AttributeError(f"module 'hybrid' has no attribute {name!r}")
    module = {"init": "scaffold", "Scenario": "scenarios.files", "meters": "files", "weather": "files"}.get(
        name, "pipeline"
    )
    return getattr(import_module(f"hybrid.{module}"), name)
