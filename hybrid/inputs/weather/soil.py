"""Undisturbed soil: its monthly temperatures under the air's, and the line of an EPW's header that lists them."""

import numpy as np

SHALLOW_M, DEEP_M = 0.5, 4.0
"""The depths at which EnergyPlus takes its shallow and deep ground temperatures."""
HEADER_DEPTHS_M = (SHALLOW_M, 2.0, DEEP_M)
DIFFUSIVITY_M2_H = 2.3226e-3
"""Of the standard soil in EnergyPlus's weather converter."""
DAMPING_DEPTH_M = float(np.sqrt(DIFFUSIVITY_M2_H * 8760 / np.pi))
GROUND_LINE = 3
FIELDS_PER_DEPTH = 16
"""The depth, three properties of the soil, and twelve months."""


def soil_c(air_c: np.ndarray, depth_m: float) -> np.ndarray:
    """Twelve monthly means. Each wave of the air's is damped and delayed with depth (Kusuda and Achenbach, 1965).

    The model is linear, so a change of the air's temperatures gives the change of the soil's.
    """
    waves = np.fft.rfft(air_c)
    damping = depth_m / DAMPING_DEPTH_M * np.sqrt(np.arange(len(waves)))
    return np.fft.irfft(waves * np.exp(-(1 + 1j) * damping), 12)


def read_ground(line: str) -> dict[float, np.ndarray]:
    """Monthly temperatures by depth in metres. A line that is damaged has none."""
    cells = line.split(",")[2:]
    groups = [cells[at : at + FIELDS_PER_DEPTH] for at in range(0, len(cells) - FIELDS_PER_DEPTH + 1, FIELDS_PER_DEPTH)]
    try:
        return {float(group[0]): np.array(group[-12:], dtype=float) for group in groups if group[0].strip()}
    except ValueError:
        return {}


def ground_line(by_depth: dict[float, np.ndarray]) -> str:
    groups = (f"{depth:g},,,," + ",".join(f"{value:.2f}" for value in months) for depth, months in by_depth.items())
    return ",".join(["GROUND TEMPERATURES", str(len(by_depth)), *groups])
