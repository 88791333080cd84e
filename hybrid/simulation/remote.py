"""An existing Dask cluster: whether to trust its address, and whether it can take this release's runs."""

import os
import pkgutil
import warnings
from collections.abc import Callable, Iterable
from typing import Any

from hybrid import __version__
from hybrid.core.errors import HybridWarning, InputError

TRUSTED = "HYBRID_TRUSTED_SCHEDULERS"
ASK_RELEASE = (pkgutil.resolve_name, "hybrid:__version__")
"""A call of the standard library, which a machine without this package can still unpickle."""


def chosen_scheduler(option: str | None, in_study: str | None) -> str | None:
    """The address that the user gave or else the study's, if the user has listed that as trusted.

    A scheduler is sent the client's model, and can run code on this computer through the pickles that it sends back.
    """
    if option or not in_study:
        return option
    if in_study in map(str.strip, os.environ.get(TRUSTED, "").split(",")):
        return in_study
    warnings.warn(
        f"study.toml names the scheduler {in_study!r}, which you have not listed as trusted, so any simulations run on "
        f"this computer. If that cluster is yours, give --scheduler, or add it to the environment variable {TRUSTED}.",
        HybridWarning,
        stacklevel=2,
    )
    return None


def check_scheduler(client: Any, address: str) -> None:
    """The scheduler unpickles each task too, so it needs the package just as the workers do."""
    _check(address, "the scheduler", lambda: [client.run_on_scheduler(*ASK_RELEASE)])


def check_workers(client: Any, address: str) -> None:
    _check(address, "a worker", lambda: client.run(*ASK_RELEASE).values())


def _check(address: str, machine: str, releases: Callable[[], Iterable[str]]) -> None:
    advice = f"Install hybrid {__version__} on the scheduler and on every worker."
    try:
        others = set(releases()) - {__version__}
    except ImportError as error:
        raise InputError(f"{address}: {machine} cannot import hybrid ({error}). {advice}") from None
    if others:
        raise InputError(f"{address}: {machine} has hybrid {min(others)}. {advice}")
