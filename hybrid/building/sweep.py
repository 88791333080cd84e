"""Variants of a model: a grid or a Latin hypercube over its fields and parameters."""

from collections.abc import Mapping, Sequence
from itertools import product
from math import prod

import numpy as np

from hybrid.building.fields import Value, change, check_change, check_finite, factor_in
from hybrid.building.model import Model
from hybrid.building.parameters import check_value
from hybrid.building.targets import TARGETS
from hybrid.building.tuning import check_factor, check_reach, tune
from hybrid.core.errors import InputError, suggestion

MOST_RUNS = 100_000
Sweep = Mapping[str, Sequence[Value]]


def sweep_points(sweep: Sweep, samples: int | None, seed: int) -> list[dict[str, Value]]:
    """Every combination of the values or, with `samples`, that many between each field's two values."""
    check_count(prod(map(len, sweep.values())) if samples is None else samples)
    if seed < 0:
        raise InputError(f"The seed is {seed}, and must be 0 or more.")
    for path, values in sweep.items():
        for value in values:
            check_finite(path, value)
    if samples is None:
        return [dict(zip(sweep, values, strict=True)) for values in product(*sweep.values())]
    if not sweep:
        raise InputError("A Latin hypercube needs fields to sample. Give their ranges with --set.")
    from scipy.stats.qmc import LatinHypercube

    shares = LatinHypercube(len(sweep), rng=seed).random(samples)
    columns = [_between(path, ends, column) for (path, ends), column in zip(sweep.items(), shares.T, strict=True)]
    return [dict(zip(sweep, values, strict=True)) for values in zip(*columns, strict=True)]


def check_count(runs: int) -> None:
    if not 1 <= runs <= MOST_RUNS:
        raise InputError(f"That is {runs:,} runs, and a batch has 1 to {MOST_RUNS:,}.")


def apply(model: Model, changes: Mapping[str, Value]) -> None:
    """A key is `Type.Name.Field`, or a parameter that is a factor on the model's own values."""
    for path, value in changes.items():
        if "." in path:
            change(model, path, value)
        else:
            tune(model, {path: _checked_factor(model, path, value)})


def check_changes(model: Model, changes: Mapping[str, Value]) -> None:
    """What can be known of a retrofit before calibration, which settles the values and sizes that it starts from."""
    for path, value in changes.items():
        check_change(model, path, value) if "." in path else _checked_factor(model, path, value)


def check_sweep(model: Model, sweep: Sweep) -> None:
    """That each value can be applied to the model, which is left as it is."""
    for path, values in sweep.items():
        trial = model.copy() if "." in path else model
        for value in values:
            if "." in path:
                change(trial, path, value)
            else:
                check_factor(model, path, _checked_factor(model, path, value))


def _checked_factor(model: Model, name: str, value: Value) -> float:
    if name not in TARGETS:
        raise InputError(f"{name}: this is neither Type.Name.Field nor a parameter. {suggestion(name, TARGETS)}")
    check_reach(model, name)
    check_finite(name, value)
    if not (factor := _number(value)[1]) or factor < 0:
        raise InputError(f"{name}: this parameter is a factor, so it must be a number above 0, not {value!r}.")
    try:
        check_value(name, factor)
    except ValueError as error:
        raise InputError(str(error)) from None
    return factor


def _number(value: Value) -> tuple[bool, float | None]:
    """Whether it is written as a factor, and its number if it has one."""
    if not isinstance(value, str):
        return False, value
    return (factor := factor_in(value)) is not None, factor


def _between(path: str, ends: Sequence[Value], shares: np.ndarray) -> list[Value]:
    kinds, numbers = zip(*map(_number, ends), strict=True)
    if len(ends) != 2 or None in numbers or kinds[0] != kinds[1]:
        raise InputError(
            f"{path}: with samples, give a range of two numbers or two factors, such as 5:15 or x0.8:x1.2."
        )
    values = (numbers[0] + shares * (numbers[1] - numbers[0])).tolist()
    return [f"x{value:.6f}" if kinds[0] else float(f"{value:.6g}") for value in values]
