"""Calibrate an EnergyPlus model to meter data, and predict operation the building has never seen."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from hybrid.core.errors import HybridError, HybridWarning, InputError, SimulationError

if TYPE_CHECKING:
    from hybrid.api.batch import run_cache, simulate
    from hybrid.api.files import meters, weather
    from hybrid.api.new_study import init
    from hybrid.api.portfolio import levels, load_profiles, peers, stock
    from hybrid.api.study import answer, augment, calibrate, check, predict, run, train
    from hybrid.scenarios.files import Scenario

__version__ = "0.4.0"
__all__ = [
    "HybridError",
    "HybridWarning",
    "InputError",
    "Scenario",
    "SimulationError",
    "answer",
    "augment",
    "calibrate",
    "check",
    "init",
    "levels",
    "load_profiles",
    "meters",
    "peers",
    "predict",
    "run",
    "run_cache",
    "simulate",
    "stock",
    "train",
    "weather",
]
_MODULES = {
    "api.batch": ("run_cache", "simulate"),
    "api.files": ("meters", "weather"),
    "api.study": ("answer", "augment", "calibrate", "check", "predict", "run", "train"),
    "api.portfolio": ("levels", "load_profiles", "peers", "stock"),
    "api.new_study": ("init",),
    "scenarios.files": ("Scenario",),
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that `hybrid --help` does not wait for pandas."""
    for module, names in _MODULES.items():
        if name in names:
            return getattr(import_module(f"hybrid.{module}"), name)
    raise AttributeError(f"module 'hybrid' has no attribute {name!r}")
