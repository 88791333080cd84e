"""The size of a retrofit's saving, against a hand calculation."""

from functools import cache
from pathlib import Path

import numpy as np
import pytest

from benchmarks import parameter_effects
from hybrid.building import plant, sweep
from hybrid.building.loading import load
from hybrid.inputs.references import locate
from hybrid.inputs.weather.epw import read_epw
from hybrid.simulation.output import Output
from hybrid.simulation.run import Job, run
from tools.hut import BURNER_EFFICIENCY, CEILING_M2, FAN_EFFICIENCY, FAN_M3_S, FAN_PA, SETPOINT_C, WALLS_M2, hut
from tools.two_days import TwoDays

pytestmark = pytest.mark.engine

EPW = locate("tmy3:Chicago", Path())
WINTER = "RunPeriod, Winter, 12, 1, , 2, 28;"
HOURS = 90 * 24
FAN_KWH = FAN_PA * FAN_M3_S / FAN_EFFICIENCY * HOURS / 1000
LEAK = """
ZoneInfiltration:DesignFlowRate, Leak, Room, Always, Flow/Zone, 0;
EnergyManagementSystem:Actuator, leak, Leak, Zone Infiltration, Air Exchange Flow Rate;
EnergyManagementSystem:ProgramCallingManager, Leaks, BeginTimestepBeforePredictor, leaks;
EnergyManagementSystem:Program, leaks, IF Hour < 8, SET leak = 0.04 + 0.06, ELSEIF Hour < 16,
  SET leak = @Max 0.1 0.05, ELSEIF Hour < 24, SET leak = -0.1 + 0.2, ELSE, SET leak = Null, ENDIF;
"""


@cache
def kilo_degree_hours():
    rows = read_epw(EPW).rows
    return (SETPOINT_C - rows["dry_bulb_c"][rows["month"].isin([12, 1, 2])]).sum() / 1000


def loss_kwh(wall_m2k_w=2.2, ceiling_m2k_w=2.1):
    return (WALLS_M2 / (wall_m2k_w + 0.17) + CEILING_M2 / (ceiling_m2k_w + 0.26)) * kilo_degree_hours()


@cache
def winter_kwh(meter, *changes, fuel="NaturalGas", bare=False, more=""):
    model = hut(f"{WINTER} {more} Output:Meter, {meter}, Hourly;")
    next(model.objects("Coil:Heating:Fuel")).Fuel_Type = fuel
    for construction in model.objects("Construction") if bare else ():
        construction.obj[2:] = [layer for layer in construction.obj[2:] if layer != "Wool"]
    for change in changes:
        sweep.apply(model, dict([change]))
    output = run(Job("hut", model.text(), EPW.read_text(encoding="latin-1"), HOURS), 120)
    assert isinstance(output, Output), output.log
    assert not output.severe
    return output.hourly[meter.upper()].sum() / 3.6e6


def saving_kwh(meter, *changes, **building):
    return winter_kwh(meter, **building) - winter_kwh(meter, *changes, **building)


@pytest.mark.parametrize("fuel", ["NaturalGas", "FuelOilNo2"])
def test_a_better_burner_saves_its_share_of_a_heating_seasons_fuel(fuel):
    heat_kwh = loss_kwh() - FAN_KWH
    saved = saving_kwh(f"Heating:{fuel}", ("heating_efficiency", 1.15), fuel=fuel)
    assert saved == pytest.approx(heat_kwh / 0.8 - heat_kwh / 0.92, rel=0.02)


def test_a_fan_of_half_the_pressure_saves_half_of_its_air_power_over_its_efficiency():
    assert saving_kwh("Fans:Electricity", ("fan_power", 0.5)) == pytest.approx(FAN_KWH / 2, rel=0.001)


def test_insulation_in_the_walls_and_under_the_attic_saves_by_degree_hours():
    expected = (loss_kwh() - loss_kwh(2.2 + 1, 2.1 + 1)) / BURNER_EFFICIENCY
    assert saving_kwh("Heating:NaturalGas", ("envelope_conductance", 2 / 3)) == pytest.approx(expected, rel=0.02)


def test_bare_walls_and_a_bare_ceiling_get_that_factor_of_their_u_value():
    expected = (loss_kwh(0.2, 0.1) - loss_kwh(0.2 + 3 * 0.37, 0.1 + 3 * 0.36)) / BURNER_EFFICIENCY
    saved = saving_kwh("Heating:NaturalGas", ("envelope_conductance", 0.25), bare=True)
    assert saved == pytest.approx(expected, rel=0.02)


def test_infiltration_that_a_program_sets_is_calibrated_and_then_sealed():
    # Winter air in Chicago weighs 1.29 kg/m3, and takes 1,006 J/kgK.
    expected = 0.1 * (1 - 1.5 * 0.4) * 1.29 * 1006 * kilo_degree_hours() / BURNER_EFFICIENCY
    saved = saving_kwh("Heating:NaturalGas", ("infiltration", 1.5), ("infiltration", 0.4), more=LEAK)
    assert saved == pytest.approx(expected, rel=0.03)


def test_a_chiller_of_a_higher_cop_saves_the_difference_on_its_load(example_model):
    model = load(example_model)
    flat = [plant.Surface(np.eye(6)[0] * value, (0, 20), (-30, 50)) for value in (150, 1 / 3)]
    plant.write_chiller(model, next(model.objects("Chiller:*")), *flat, np.array([0.0, 1, 0]))
    days, load_output = TwoDays(model), ("Chiller Evaporator Cooling Energy",)
    before, after = (days.run(days.driven_with({"cooling_efficiency": each}), load_output) for each in (1, 1.5))
    saved = (before.hourly["COOLING:ELECTRICITY"] - after.hourly["COOLING:ELECTRICITY"]).sum()
    assert saved > 3.6e6
    assert saved == pytest.approx(parameter_effects.total(before, load_output) * (1 / 3 - 1 / 4.5), rel=0.01)


def test_every_parameter_moves_the_small_office_the_way_that_physics_says():
    row = parameter_effects.effects("small_office")
    assert [name for name, cell in row.items() if "!" in cell] == []
    assert [name for name, cell in row.items() if cell == "."] == ["heat_pump_efficiency", "pump_power"]
    assert [float(row[name]) for name in ("kept", "resized")] == pytest.approx([0, 0], abs=0.05)
