import pytest

from hybrid.engine.log import error_lines
from hybrid.inputs.references import locate
from hybrid.simulation.run import Job, run


def test_the_fatal_error_and_its_cause_are_not_hidden_by_earlier_severe_ones():
    log = "".join(f"   ** Severe  ** Zone {number} did not converge.\n" for number in range(9))
    log += "   ** Severe  ** Plant is too hot.\n   **   ~~~   ** Loop=HW\n   **  Fatal  ** Runaway temperatures.\n"
    log += "   ** Severe  ** Noted while closing.\n"
    lines = error_lines(log)
    assert lines[:2] == ["  Fatal: Runaway temperatures.", "  Last severe error: Plant is too hot. Loop=HW"]
    assert lines[2] == "  Earlier: Zone 0 did not converge."
    assert lines[-1] == "  ... and 5 more."


@pytest.mark.engine
def test_the_cause_is_the_one_that_energyplus_itself_names(tmp_path):
    model = "Building,B;GlobalGeometryRules,UpperLeftCorner,Counterclockwise,World;Timestep,many;Zone,A,north;"
    log = run(Job("bad", model, locate("tmy3:Chicago", tmp_path).read_text(), None), 60).log
    fatal, cause, *_ = error_lines(log)
    assert "Errors occurred on processing input file" in fatal
    assert " ".join(log.partition("Last severe error=")[2].splitlines()[0].split()) in cause
