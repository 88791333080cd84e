import re
import shlex
from pathlib import Path

import pandas as pd
from typer.testing import CliRunner

from hybrid.cli import app


def test_the_tutorial_leads_to_a_report_with_costs(tmp_path, monkeypatch):
    text = (Path(__file__).parents[1] / "docs/tutorial.md").read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    for block in re.finditer(r"(?s)```(sh|toml)\n(.*?)```", text):
        if block[1] == "toml":
            name = re.findall(r"`(\S+\.toml)`", text[: block.start()])[-1]
            with Path(name).open("a", encoding="utf-8") as file:
                file.write(block[2])
                if name.endswith("study.toml"):  # Less work than the defaults, to keep the test short.
                    file.write(
                        "[period]\nend = 2018-07-02\n[calibration]\nsimulations = 4\n[training]\niterations = 2\n"
                    )
        else:
            for command in block[2].splitlines():
                result = CliRunner().invoke(app, shlex.split(command)[1:], catch_exceptions=False)
                assert result.exit_code == 0, result.output
    changes = pd.read_excel("office/results/tables.xlsx", engine="calamine", index_col=[0, 2])["change"]
    assert changes["Closed on Fridays", "cost"] < 0
    assert "Closed on Fridays" in Path("office/results/report.html").read_text(encoding="utf-8")
