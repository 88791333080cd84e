"""The example's scenarios against its true building, simulated.

python -m benchmarks.example_scenarios STUDY_FOLDER
"""

import sys
from pathlib import Path

import hybrid
from hybrid.core.metrics import errors
from hybrid.study.drivers import replaced
from tools.make_example import true_building


def main(study: Path) -> None:
    outcome = hybrid.run(study if study.exists() else hybrid.init(study))
    rig, operation = true_building()
    drivers = [outcome.usual, *(answer.hourly for answer in outcome.scenarios.values())]
    usual, *runs = rig.energy((rig.driven.text(replaced(operation, each)) for each in drivers), len(drivers))
    print("| Scenario | MRE | History-only MRE | True change | Predicted change | 90% interval |")
    for (name, answer), run in zip(outcome.scenarios.items(), runs, strict=True):
        true = run["electricity_kwh"][answer.applies]
        ours, alone = (errors(true, kwh) for kwh in (answer.hourly["electricity_kwh"], answer.history_only))
        change, (low, high) = (true - usual["electricity_kwh"]).sum(), answer.interval["electricity_kwh"]
        print(
            f"| {name} | {ours.mre:.2f}% | {alone.mre:.2f}% | {change:+,.0f} "
            f"| {answer.change['electricity_kwh']:+,.0f} | {low:+,.0f} to {high:+,.0f} |"
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
