"""Whose public holidays a time zone implies."""

from functools import cache
from importlib.resources import files

import holidays

SUBDIVISIONS = {
    "GB-ENG": ["Europe/London"],
    "CH-ZH": ["Europe/Zurich"],
    "BA-BIH": ["Europe/Sarajevo"],
    "ES-MD": ["Europe/Madrid"],
    "ES-CN": ["Atlantic/Canary"],
    "ES-CE": ["Africa/Ceuta"],
    "PT-20": ["Atlantic/Azores"],
    "PT-30": ["Atlantic/Madeira"],
    "MY-13": ["Asia/Kuching"],
    "MY-14": ["Asia/Kuala_Lumpur"],
    "NZ-CIT": ["Pacific/Chatham"],
    "FM-KSA": ["Pacific/Kosrae"],
    "FM-PNI": ["Pacific/Pohnpei"],
    "FM-TRK": ["Pacific/Chuuk"],
    "AU-ACT": ["Australia/Canberra", "Australia/ACT"],
    "AU-NSW": ["Australia/Sydney", "Australia/Broken_Hill", "Australia/Lord_Howe"],
    "AU-NT": ["Australia/Darwin"],
    "AU-QLD": ["Australia/Brisbane", "Australia/Lindeman"],
    "AU-SA": ["Australia/Adelaide"],
    "AU-TAS": ["Australia/Hobart", "Antarctica/Macquarie"],
    "AU-VIC": ["Australia/Melbourne"],
    "AU-WA": ["Australia/Perth", "Australia/Eucla"],
    "CA-AB": ["America/Edmonton"],
    "CA-BC": ["America/Vancouver", "America/Creston", "America/Dawson_Creek", "America/Fort_Nelson"],
    "CA-MB": ["America/Winnipeg"],
    "CA-NB": ["America/Moncton"],
    "CA-NL": ["America/St_Johns", "America/Goose_Bay"],
    "CA-NS": ["America/Halifax", "America/Glace_Bay"],
    "CA-NT": ["America/Inuvik", "America/Yellowknife"],
    "CA-NU": ["America/Iqaluit", "America/Resolute", "America/Rankin_Inlet", "America/Cambridge_Bay"],
    "CA-ON": ["America/Toronto", "America/Atikokan"],
    "CA-QC": ["America/Montreal", "America/Blanc-Sablon"],
    "CA-SK": ["America/Regina", "America/Swift_Current"],
    "CA-YT": ["America/Whitehorse", "America/Dawson"],
    "GB-NIR": ["Europe/Belfast"],
}
"""Where a country's own list has only what all its parts share, the part in which each zone's city lies."""


def region_of(timezone: str, stated: str | None = None) -> str:
    """The region whose holidays apply, such as "US", "GB-ENG" or "none".

    A stated region stands. A stated country is narrowed to the zone's part of it, as no place has its list alone.
    """
    implied = _implied(timezone)
    return implied if stated is None or _country(stated) == implied.partition("-")[0] else stated


def _country(stated: str) -> str | None:
    """The two-letter code of a country that is stated alone. The library also knows "UK" and "GBR"."""
    known = stated.upper() in holidays.list_supported_countries()
    return holidays.country_holidays(stated.upper()).country if known else None


@cache
def _implied(timezone: str) -> str:
    regions = {row[2]: row[0] for row in _tzdata("zone.tab") if not row[0].startswith("#")}
    regions |= {zone: region for region, zones in SUBDIVISIONS.items() for zone in zones}
    # Older names, such as Canada/Eastern and Asia/Calcutta, are links to a zone.
    links = {row[2]: row[1] for row in _tzdata("tzdata.zi") if row[0] == "L"}
    region = regions.get(timezone) or regions.get(links.get(timezone, "") if "/" in timezone else "", "none")
    return region if region.partition("-")[0] in holidays.list_supported_countries() else "none"


def _tzdata(name: str) -> list[list[str]]:
    text = files("tzdata").joinpath("zoneinfo", name).read_text(encoding="utf-8")
    return [line.split() for line in text.splitlines() if line]
