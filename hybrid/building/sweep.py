"""Variants of a model: a grid or a Latin hypercube over its fields and parameters."""

from collections.abc import Mapping, Sequence
from itertools import product
from math import prod

import numpy as np

from hybrid.building.fields import FACTOR, Value, change, find
from hybrid.building.model import Model
from hybrid.building.tuning import TARGETS, largest_factor, tune
from hybrid.core.errors import InputError, suggestion

MOST_RUNS = 100_000
Sweep = Mapping[str, Sequence[Value]]


def sweep_points(sweep: Sweep, samples: int | None, seed: int) -> list[dict[str, Value]]:
    """Every combination of the values or, with `samples`, that many between each field's two values."""
    check_count(prod(map(len, sweep.values())) if samples is None else samples)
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
        elif path not in TARGETS:
            raise InputError(f"{path}: this is neither Type.Name.Field nor a parameter. {suggestion(path, TARGETS)}")
        elif largest_factor(model, path) is None:
            raise InputError(f"{path}: the model has no field for this parameter.")
        elif not (factor := _number(value)[1]) or factor < 0:
            raise InputError(f"{path}: this parameter is a factor, so it must be a number above 0, not {value!r}.")
        else:
            tune(model, {path: factor})


def check_changes(model: Model, changes: Mapping[str, Value]) -> None:
    """That the model has their fields. A factor on an autosized field has to wait for its size."""
    for path, value in changes.items():
        find(model, path) if "." in path else apply(model.copy(), {path: value})


def _number(value: Value) -> tuple[bool, float | None]:
    """Whether it is written as a factor, and its number if it has one."""
    if not isinstance(value, str):
        return False, value
    return (True, float(found[1])) if (found := FACTOR.fullmatch(value.strip())) else (False, None)


def _between(path: str, ends: Sequence[Value], shares: np.ndarray) -> list[Value]:
    kinds, numbers = zip(*map(_number, ends), strict=True)
    if len(ends) != 2 or None in numbers or kinds[0] != kinds[1]:
        raise InputError(
            f"{path}: with samples, give a range of two numbers or two factors, such as 5:15 or x0.8:x1.2."
        )
    values = (numbers[0] + shares * (numbers[1] - numbers[0])).tolist()
    return [f"x{value:.6f}" if kinds[0] else float(f"{value:.6g}") for value in values]
