"""Look at one meter or weather file, outside any study."""

from pathlib import Path
from typing import Any

from hybrid.core.errors import InputError, file_errors
from hybrid.core.writing import open_output
from hybrid.inputs import references
from hybrid.inputs.calendar import known_timezone
from hybrid.inputs.meters.layout import Layout
from hybrid.inputs.meters.reading import MeterFile, read_meter_file
from hybrid.inputs.references import Location
from hybrid.inputs.settings import validated
from hybrid.inputs.weather.actual_year import actual_year
from hybrid.inputs.weather.epw import Weather, as_it_is, read_epw
from hybrid.inputs.weather.sources import is_epw
from hybrid.inputs.weather.station import Station
from hybrid.results.protection import check_output


def meters(file: Location, *, timezone: str | None = None, csv: Location | None = None, **layout: Any) -> MeterFile:
    """Read a meter file. `layout` takes the settings of a `[[meters]]` entry; `csv` also writes it as a tidy file."""
    path = Path(file)
    with file_errors():
        read = read_meter_file(path, timezone and known_timezone(timezone), validated(Layout, layout, path))
        if csv is not None:
            check_output(Path(csv), [path])
            with open_output(Path(csv)) as output:
                read.readings().write(output)
    return read


def weather(
    file: Location,
    *,
    timezone: str | None = None,
    base: Location | None = None,
    epw: Location | None = None,
    **station: Any,
) -> Weather:
    """Read station readings or an EPW. `station` takes the settings of `[station]`; `epw` also writes the result."""
    path, base_path = references.locate(str(file), Path()), references.locate(str(base or file), Path())
    with file_errors():
        if is_epw(path):
            read = read_epw(path)
        elif timezone is None:
            raise InputError(f"{path}: station readings need the site's time zone. Give --timezone.")
        else:
            settings = validated(Station, station, path)
            read = actual_year(path, known_timezone(timezone), settings, read_epw(base_path) if base else None)
        result = as_it_is(read)
        if epw is not None:
            check_output(Path(epw), [path, base_path])
            with open_output(Path(epw)) as output:
                output.write(result.text)
    return result
