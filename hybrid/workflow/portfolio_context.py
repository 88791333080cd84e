"""What the portfolio tools say of one study, for its own report."""

from dataclasses import replace
from itertools import islice

from hybrid.portfolio.inputs.buildings import AREA
from hybrid.portfolio.inputs.studies import StudyResults
from hybrid.portfolio.peers.analysis import rank_study
from hybrid.portfolio.peers.groups import PeerGroups
from hybrid.portfolio.profiles.analysis import study_patterns
from hybrid.portfolio.saved import read_saved
from hybrid.results.outcome import MOST_SHOWN, Outcome
from hybrid.study.settings import Study


def peer_groups(study: Study) -> PeerGroups | None:
    portfolio = study.settings.portfolio
    return read_saved(study.folder / portfolio.peers, PeerGroups, "peers") if portfolio else None


def with_portfolio(outcome: Outcome, groups: PeerGroups | None) -> Outcome:
    """Add the kinds of day that exist only in simulation and, given peer groups, each scenario's rank."""
    if outcome.usual is None:
        return outcome
    calibration, portfolio = outcome.calibration, outcome.study.settings.portfolio
    answers = dict(islice(outcome.scenarios.items(), MOST_SHOWN))
    area = {AREA: calibration.floor_area_m2} if calibration.floor_area_m2 else {}
    results = StudyResults(
        name=outcome.study.name,
        usual=outcome.usual,
        scenarios={name: answer.hourly for name, answer in answers.items()},
        spans={name: tuple(answer.applies.index[answer.applies][[0, -1]]) for name, answer in answers.items()},
        conditions=calibration.conditions[["dry_bulb_c", "hour", "day_type"]],
        readings=calibration.readings.get("electricity_kwh"),
        readings_simulated=outcome.study.readings_simulated,
        traits=area | (portfolio.traits if portfolio else {}),
    )
    peers = rank_study(results, groups, portfolio.fuels, portfolio.part_year) if groups and portfolio else None
    return replace(outcome, patterns=study_patterns(results), peers=peers)
