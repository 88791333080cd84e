"""A second simulated twin: a strip mall in Phoenix, whose ten shops open and close whole.

    python -m benchmarks.hot_twin STUDY_FOLDER

The true building is doe:strip_mall with weaker cooling, more leaks and stronger fans. Its shops open in an order that
changes every day, each with its own people, lights, fan and thermostat. The study sees readings up to 21 August.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

import hybrid
from benchmarks.twins import START, compare, study_of
from hybrid.building import outputs, zones
from hybrid.building.loading import load_any
from hybrid.building.roles import schedule_uses
from hybrid.building.schedules import LIMITS_NAME, Timetable
from hybrid.building.tuning import tune
from hybrid.inputs.calendar import HOLIDAY, WORKING
from tools.rig import Rig

MODEL, WEATHER, ZONE = "doe:strip_mall", "tmy3:Phoenix", "America/Phoenix"
# Factors on the shops that are open, and on the lighting and the equipment in each.
SCENARIOS = {"usual": (1, 1, 1), "full_use": (2.5, 1.15, 1.15), "new_lights": (1, 0.5, 1), "fewer_shops": (0.7, 1, 0.9)}


def true_runs() -> dict[str, pd.DataFrame]:
    base = load_any(MODEL)
    tune(base, {"cooling_efficiency": 0.85, "infiltration": 1.4, "fan_power": 1.1})
    rig = Rig(base, epw=WEATHER, zone=ZONE, resize=True)
    survey, hours, days = rig.survey, rig.hours, rig.days
    timetable, areas = Timetable.of(survey.schedules["dst"], survey.design), pd.Series(survey.zone_areas_m2)

    rng = np.random.default_rng(7)
    turn = rng.permuted(np.tile(np.arange(len(areas)), (365, 1)), axis=1).repeat(24, axis=0)
    busy = np.interp(days["hour"], [7, 9, 12, 18, 21, 22], [0, 0.7, 1, 1, 0.4, 0])
    busy = busy * days["day_type"].map({WORKING: 1, HOLIDAY: 0}).fillna(0.8) * rng.normal(1, 0.1, 365).repeat(24)
    models, shares = [], []
    for factors in SCENARIOS.values():
        shops, lighting, equipment = (np.where(hours >= START, factor, 1) for factor in factors)
        is_open = pd.DataFrame(turn < np.round(5.5 * busy * shops).to_numpy()[:, None], hours, areas.index).astype(
            float
        )
        model, texts = base.copy(), []
        owners = zones.separate_thermostats(model) | zones.own_units(model)
        for number, use in enumerate(schedule_uses(model)):
            is_load = use.role in ("lighting", "equipment", "occupancy", "airflow")
            if (
                not use.schedule
                or (zone := str(use.item.obj[2]).upper() if is_load else owners.get(id(use.item))) not in areas
            ):
                continue
            on, off = rig.driven.states.of(use.role, use.schedule)
            values = {
                "lighting": (0.05 + 0.8 * is_open[zone]) * lighting,
                "equipment": (0.25 + 0.55 * is_open[zone]) * equipment,
                "occupancy": 0.6 * is_open[zone],
            }.get(use.role, off + (on - off) * is_open[zone])
            if values.nunique() > 1:
                own, use.item[use.field] = survey.schedules[use.schedule], f"true {number}"
                design = survey.design[use.schedule].to_numpy()
                texts.append(timetable.objects(f"true {number}", values.to_numpy(), design, (own.min(), own.max())))
        model.remove("RunPeriodControl:SpecialDays")
        model.add("ScheduleTypeLimits", Name=LIMITS_NAME)
        outputs.report_only(model)
        models.append(model.text() + "".join(texts))
        shares.append((is_open @ areas / areas.sum()).clip(upper=1))
    runs = zip(SCENARIOS, rig.energy(models, len(models)), shares, strict=True)
    return {name: run.assign(hvac_in_use=share) for name, run, share in runs}


def main(study: Path) -> None:
    runs = true_runs()
    outcome = hybrid.run(study_of(study, runs["usual"], MODEL, WEATHER, ZONE))
    found = outcome.calibration
    print(
        found.wiring.switching,
        found.passes,
        {name: found.parameters[name].value for name in ("cooling_efficiency", "infiltration", "fan_power")},
    )
    cases = {name: (run[START:], run[START:]) for name, run in runs.items()}
    compare(outcome, {name: case for name, case in cases.items() if name != "usual"}, cases["usual"])


if __name__ == "__main__":
    main(Path(sys.argv[1]))
