"""How a model is wired to the operation: what a study states and calibration finds."""

from dataclasses import dataclass, field
from typing import Literal

Ventilation = Literal["in_use", "full"]


@dataclass(frozen=True, kw_only=True)
class Wiring:
    installed_kw: dict[str, float]
    """Of lighting and of equipment."""
    setback_k: dict[str, float]
    """What heating and cooling set points move by out of use, if the model has no set-back of its own."""
    ventilation: Ventilation
    """Whether outdoor air goes to the area in use alone, or to all of it while the plant runs."""
    tuning: dict[str, float] = field(default_factory=dict)
    """Values of physical parameters. Those that are absent are as in the model."""
    switching: Literal["proportional", "zones"] = "proportional"
    """Whether every thermostat moves with the share of area in use, or whole zones go on and off."""
