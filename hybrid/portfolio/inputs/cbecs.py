"""The 2012 Commercial Buildings Energy Consumption Survey (US EIA) as a plain table of buildings."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from hybrid.core.errors import InputError
from hybrid.core.notes import Note
from hybrid.portfolio.inputs.columns import Columns

AUDIT = """HDD65 CDD65 SQFT NFLOOR WKHRS NWKER PCTERMN LAPTPN PRNTRN SERVERN COPIERN PUBCLIM CENDIV PBA PBAPLUS WLCNS
    RFCNS RFCOOL BLDSHP GLSSPC FLCEILHT YRCONC HEATP COOLP ENRGYPLN WINTYP MONUSE FREESTN OWNTYPE OCCUPYP"""
OPERATION = """OPEN24 OPNWE ONEACT NOCC NELVTR RENOV RENHVC RENLGT RENINS RENWIN RENRFF MAINHT MAINCL EMCS RDHTNF
    RDCLNF ECN MAINT HTVVAV CLVVAV WTHTEQ HWTRM FASTFD CAF FDPREP LAUNDR MEDEQP LABEQP MCHEQP POOL DATACNTR RFGWIN
    RFGOPN RFGCLN RFGICN RFGVNN RFGRSN RFGSTP RGSTRN TVVIDEON FDSEAT LODGRM HCBED LTOHRP LTNHRP FLUORP LEDP HIDP BULBP
    OCSN LTEXPC PKLT BOILP PKGHP HTPHP CHILP"""
SOURCES = """ELUSED NGUSED FKUSED PRUSED DHUSED CWUSED ELHT1 NGHT1 FKHT1 PRHT1 DHHT1 WOHT1 ELHT2 NGHT2 FKHT2 DHHT2
    ELCOOL NGCOOL DHCOOL ELWATR NGWATR FKWATR PRWATR DHWATR ELCOOK NGCOOK PRCOOK GENR"""
CATEGORIES = "PUBCLIM CENDIV PBA PBAPLUS WLCNS RFCNS BLDSHP WINTYP OWNTYPE MAINHT MAINCL WTHTEQ LAUNDR"
COUNTS = """NWKER PCTERMN LAPTPN PRNTRN SERVERN COPIERN RFGWIN RFGOPN RFGCLN RFGICN RFGVNN RFGRSN RGSTRN TVVIDEON FDSEAT
    LODGRM HCBED"""
PEER_TRAITS = "ONEACT SQFT GLSSPC NFLOOR YRCON MONUSE WKHRS OFFICE_MACHINES CDD65 HDD65 HEATP COOLP NELVTR PCTERMN"
INDUSTRIAL = ["MANIND", "PLANT", "FACDST", "FACDHW", "FACDCW", "FACELC", "BLDPLT"]
TOP_CODES = {
    "NFLOOR": {994: 20, 995: 30},
    "FLCEILHT": {995: 55},
    "YRCON": {995: 1925},
    "NELVTR": {995: 55},
    "NOCC": {995: 220},
    "HCBED": {9995: 400},
    "LODGRM": {99995: 1200},
    "SERVERN": {9995: 600},
    "TVVIDEON": {995: 250},
    "NESLTR": {995: 25},
    "RWSEAT": {99995: 18_000},
    "PBSEAT": {999995: 18_000},
    "NRSBED": {9995: 300},
    "XRAYN": {995: 25},
    "RFGCOMPN": {99995: 1200},
}
"""The codebook's codes for "more than" and "before", and a plausible value for each."""
DONT_KNOW = {"ELLUPCT": 999, "WOEXP": 999_999, "PRAMTC": 9, "PRUNIT": 9}
NOT_ASKED = ["MFBTU", "GLSSPC", "OCCUPYP"]
"""Columns in which an empty cell is not "none". Only freestanding buildings were asked about their glass, and only
offices, clinics and malls about their occupancy."""
WHOLE_ENERGY = "SITE_KBTU"
"""`MFBTU`, where that is all of a building's energy. It adds up electricity, gas, fuel oil and district heat."""
UNMEASURED = ["CWUSED", "WOUSED", "COUSED", "OTUSED"]
"""Whether a building uses district chilled water, wood, coal or another source, none of which is in `MFBTU`."""
MOST_PROPANE_GALLONS = {1: 100, 2: 500, 3: 1000}
"""Of propane the survey has only a class, `PRAMTC`. These are the classes' upper ends; the highest has none."""
PROPANE_KBTU_PER_GALLON = 91.452
"""US EIA's heat content. An amount in pounds holds less, so the upper ends hold for it too."""
NEGLIGIBLE_SHARE = 0.02
COLUMNS = f"PUBID MFBTU PRAMTC FINALWT FACACT YRCON {AUDIT} {OPERATION} {SOURCES}".split() + INDUSTRIAL + UNMEASURED
INCOMPLETE = Note(
    "survey_totals",
    "The survey's total leaves out propane, district chilled water, wood, coal and other sources. Buildings that use "
    f"them count as lacking their energy use, unless it is propane of under {NEGLIGIBLE_SHARE:.0%} of the total.",
)
USES = {
    1: "Vacant",
    2: "Office",
    4: "Laboratory",
    5: "Warehouse",
    6: "Food sales",
    7: "Public order and safety",
    8: "Outpatient health care",
    11: "Refrigerated warehouse",
    12: "Religious worship",
    13: "Public assembly",
    14: "Education",
    15: "Food service",
    16: "Inpatient health care",
    17: "Nursing",
    18: "Lodging",
    23: "Strip mall",
    24: "Enclosed mall",
    25: "Retail",
    26: "Service",
    91: "Other",
}
COLD, MIXED, HOT, MARINE, WITHHELD = "cold", "mixed-humid", "hot", "marine", "Climate withheld"
CLIMATES = {1: COLD, 2: MIXED, 3: HOT, 5: MARINE}
DIVISIONS = {
    "New England": {COLD: "Connecticut, Maine, Massachusetts, New Hampshire, Rhode Island, Vermont"},
    "Middle Atlantic": dict.fromkeys((COLD, MIXED), "New Jersey, New York, Pennsylvania"),
    "East North Central": {COLD: "Illinois, Indiana, Michigan, Ohio, Wisconsin", MIXED: "Illinois, Indiana, Ohio"},
    "West North Central": {
        COLD: "Iowa, Kansas, Minnesota, Missouri, Nebraska, North Dakota, South Dakota",
        MIXED: "Kansas, Missouri",
    },
    "South Atlantic": {
        MIXED: "Delaware, District of Columbia, Georgia, Maryland, North Carolina, South Carolina, Virginia, "
        "West Virginia",
        HOT: "Florida, Georgia, North Carolina, South Carolina",
    },
    "East South Central": {MIXED: "Alabama, Kentucky, Mississippi, Tennessee", HOT: "Alabama, Mississippi"},
    "West South Central": dict.fromkeys((MIXED, HOT), "Arkansas, Louisiana, Oklahoma, Texas"),
    "Mountain": {
        COLD: "Arizona, Colorado, Idaho, Montana, Nevada, New Mexico, Utah, Wyoming",
        HOT: "Arizona, Nevada, New Mexico",
    },
    "Pacific": {
        COLD: "Alaska, California, Oregon, Washington",
        HOT: "California, Hawaii",
        MARINE: "California, Oregon, Washington",
    },
}
"""In the order of their codes, with the states that can lie in each climate."""
REGIONS = {
    f"{division}, {climate}": states.split(", ")
    for division, climates in DIVISIONS.items()
    for climate, states in climates.items()
}
SHARED = {
    "id": "PUBID",
    "area": "SQFT",
    "area_unit": "ft2",
    "use_type": "PBA",
    "energy": WHOLE_ENERGY,
    "weight": "FINALWT",
    "energy_unit": "kBtu",
    "report_unit": "kBtu/ft2",
}
PRESETS: dict[str, dict[str, Any]] = {
    "peers": SHARED | {"traits": PEER_TRAITS.split()},
    "stock": SHARED
    | {
        "traits": AUDIT.split(),
        "operation_traits": OPERATION.split(),
        "fuel_traits": SOURCES.split(),
        "categories": CATEGORIES.split(),
        "per_area": COUNTS.split(),
        "location_traits": ["PUBCLIM", "CENDIV"],
        "hdd": "HDD65",
        "cdd": "CDD65",
        "degree_days": "F",
        "region": "GEOGRAPHIC_REGION",
        "regions": REGIONS,
        "year": 2012,
    },
}


def decoded(columns: Columns, preset: str, also: list[str]) -> Columns:
    """The preset's buildings, with codes as values. `also` names further columns to keep.

    An empty cell means "not applicable" in the survey, and becomes 0 unless it is among `NOT_ASKED`.
    """
    if missing := [
        name for name in COLUMNS if not columns.table.named(name.lower()) and name not in columns.table.cells
    ]:
        raise InputError(
            f'{columns.path}: this is not the CBECS 2012 microdata file, which has a column "{missing[0]}".'
        )
    made = ["OFFICE_MACHINES", "GEOGRAPHIC_REGION", "FLOOR_AREA_M2", WHOLE_ENERGY]
    names = dict.fromkeys(COLUMNS + [name.upper() for name in also if name.upper() not in made])
    survey = pd.DataFrame({name: columns.numbers(columns.heading(name)) for name in names}).replace(TOP_CODES)
    survey = survey[survey["FACACT"] == 1 if preset == "cbecs-campus" else ~(survey[INDUSTRIAL] == 1).any(axis=1)]
    survey = survey.fillna({name: 0 for name in survey if name not in NOT_ASKED}).replace(DONT_KNOW, np.nan).copy()
    region = survey["CENDIV"].map(dict(enumerate(DIVISIONS, start=1))) + ", " + survey["PUBCLIM"].map(CLIMATES)
    survey = survey.assign(
        PBA=survey["PBA"].map(USES),
        GEOGRAPHIC_REGION=region.fillna(WITHHELD),
        OFFICE_MACHINES=survey[["LAPTPN", "PRNTRN", "SERVERN", "COPIERN"]].sum(axis=1),
        **{WHOLE_ENERGY: survey["MFBTU"].where(_is_whole(survey))},
    )
    table = Columns.read(survey).table
    return Columns(replace(table, path=columns.path, cells=table.cells.set_axis(survey.index)), ".")


def _is_whole(survey: pd.DataFrame) -> pd.Series:
    """Whether `MFBTU` is all of each building's energy, or all but a negligible amount of propane."""
    most_propane_kbtu = survey["PRAMTC"].map(MOST_PROPANE_GALLONS) * PROPANE_KBTU_PER_GALLON
    little_propane = (survey["PRUSED"] != 1) | (most_propane_kbtu <= NEGLIGIBLE_SHARE * survey["MFBTU"])
    return little_propane & ~(survey[UNMEASURED] == 1).any(axis=1)
