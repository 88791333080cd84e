import pandas as pd
import pytest

from hybrid.study.drivers import replaced, scaled

USUAL = pd.DataFrame(
    {"lighting_kwh": [2.0, 6], "equipment_kwh": [3.0, 4], "hvac_in_use": [0.0, 1], "occupancy": [0.05, 0.8]}
)
INSTALLED = {"lighting": 10, "equipment": 10}


def test_a_factor_scales_every_hour_and_stops_at_installed_power():
    assert scaled(USUAL, {"lighting": 2}, INSTALLED)["lighting_kwh"].tolist() == [4, 10]


def test_occupants_follow_the_area_in_use():
    assert scaled(USUAL, {"hvac": 0.5}, INSTALLED)["occupancy"].tolist() == pytest.approx([0.05, 0.4])
    opened = replaced(USUAL, pd.DataFrame({"hvac_in_use": [0.5]}))
    assert opened["occupancy"].tolist() == pytest.approx([0.45, 0.8])
