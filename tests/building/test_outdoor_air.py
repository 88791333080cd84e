"""Half the area in use gets half the outdoor air, however the model sets it."""

import pytest

pytestmark = pytest.mark.engine
JANUARY = "2023-01-11"
FLOW = "Zone Mechanical Ventilation Standard Density Volume Flow Rate"


def ideal_loads(method, control):
    def edit(model):
        model.add(
            "DesignSpecification:OutdoorAir",
            Name="Air",
            Outdoor_Air_Method=method,
            Outdoor_Air_Flow_per_Person=0.01,
            Outdoor_Air_Flow_per_Zone_Floor_Area=0.001,
        )
        system = next(model.objects("ZoneHVAC:IdealLoadsAirSystem"))
        system.Design_Specification_Outdoor_Air_Object_Name, system.Demand_Controlled_Ventilation_Type = "Air", control

    return edit


@pytest.mark.parametrize(
    ("method", "control", "half_m3_s", "full_m3_s"),
    [
        ("Sum", "None", 0.15, 0.3),
        ("Sum", "OccupancySchedule", 0.15, 0.25),
        ("Maximum", "OccupancySchedule", 0.1, 0.2),
        ("Flow/Person", "OccupancySchedule", 0.05, 0.05),
    ],
)
def test_ideal_loads_ventilate_the_area_in_use_and_count_its_people_once(shop, method, control, half_m3_s, full_m3_s):
    building = shop("ideal_loads", JANUARY, edit=ideal_loads(method, control))
    flow = "Zone Ideal Loads Outdoor Air Standard Density Volume Flow Rate"
    half, full = (building.watch(building.used(0.5), flow, ventilation=each)[flow] for each in ("in_use", "full"))
    assert [half[9], half[19], full[19]] == pytest.approx([0, half_m3_s, full_m3_s], rel=0.01)


def test_a_packaged_unit_at_half_the_area_burns_what_it_would_with_half_the_flow(shop):
    def halved(model):
        next(model.objects("DesignSpecification:OutdoorAir")).Outdoor_Air_Flow_per_Person /= 2

    own, smaller = (shop("other_equipment", JANUARY, edit=edit) for edit in (lambda model: None, halved))
    half, full, expected = (
        building.watch(building.used(0.5), ventilation=ventilation)["gas_kwh"].sum()
        for building, ventilation in ((own, "in_use"), (own, "full"), (smaller, "full"))
    )
    assert half == pytest.approx(expected, rel=0.01)
    assert half < 0.96 * full


def test_a_stand_alone_ventilator_runs_for_the_share_in_use(shop):
    def ventilator(model):
        connections, units = (next(model.objects(f"ZoneHVAC:Equipment{kind}")) for kind in ("Connections", "List"))
        connections.Zone_Air_Inlet_Node_or_NodeList_Name = "Supply"
        connections.Zone_Air_Exhaust_Node_or_NodeList_Name = "Extract"
        units.obj[9:] = ["ZoneHVAC:EnergyRecoveryVentilator", "ERV", 2, 2]

    more = """
        OutdoorAir:Node,Outside;
        ZoneHVAC:EnergyRecoveryVentilator,ERV,,Core,0.2,0.2,Fan in,Fan out;
        HeatExchanger:AirToAir:SensibleAndLatent,Core,,0.2,0.7,0,0.7,0,Outside,Warmed,Extract,Cooled;
        Fan:OnOff,Fan in,,0.5,100,0.2,0.9,1,Warmed,Supply; Fan:OnOff,Fan out,,0.5,100,0.2,0.9,1,Cooled,Exhaust;"""
    building = shop("morning_heating", JANUARY, more=more, edit=ventilator)
    flow = building.watch(building.used(0.4), FLOW)[FLOW]
    assert [flow[:10].sum(), flow[10:20].mean()] == pytest.approx([0, 0.08], abs=0.002)


def test_constant_mechanical_zone_ventilation_follows_the_area(shop):
    more = "Schedule:Constant,Always,,1;ZoneVentilation:DesignFlowRate,Air,Shop,Always,Flow/Zone,0.2,,,,Balanced;"
    building = shop("ideal_loads", JANUARY, more=more)
    flow = "Zone Ventilation Outdoor Density Volume Flow Rate"
    assert building.watch(building.used(0.5), flow)[flow][[3, 12]].tolist() == pytest.approx([0, 0.1], rel=0.02)


@pytest.mark.parametrize("setting", ["mechanical ventilation", "minimum fraction"])
def test_an_air_handler_ventilates_the_area_in_use(shop, setting):
    def edit(model):
        controller = next(model.objects("Controller:OutdoorAir"))
        controller.Minimum_Outdoor_Air_Flow_Rate = 0
        if setting == "minimum fraction":
            controller.Minimum_Fraction_of_Outdoor_Air_Schedule_Name = "Third"
        else:
            controller.Mechanical_Ventilation_Controller_Name = "Demand"

    more = """
        Schedule:Constant,Third,,0.333;
        Controller:MechanicalVentilation,Demand,Plant,Yes,ZoneSum,,Shop;
        HVACTemplate:Zone:Unitary,Shop,Unit,Stat,autosize,,,Sum,0.01,0.001;
        HVACTemplate:System:Unitary,Unit,Plant,Shop,autosize,Plant,,,,,,,,,,,Gas,,,,,,,,,NoEconomizer;"""
    building = shop("ideal_loads", JANUARY, without="HVACTemplate:Zone", more=more, edit=edit)
    half, whole = (building.watch(building.used(share), FLOW)[FLOW][12] for share in (0.5, 1))
    assert whole > 0.1
    assert half == pytest.approx(whole / 2, rel=0.02)
