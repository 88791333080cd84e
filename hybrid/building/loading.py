"""A user's model file, in whatever form and version, as a plain model for one engine."""

import re
from os import PathLike
from pathlib import Path

from eppy.modeleditor import IDF

from hybrid.building.idd import idd_path
from hybrid.building.model import Model, parse
from hybrid.core.errors import InputError
from hybrid.engine import convert
from hybrid.engine.installation import BUNDLED, version_in
from hybrid.inputs.references import Location, locate
from hybrid.inputs.text import read_bytes, read_text

FILE_FIELDS = {
    "Schedule:File": "File_Name",
    "Schedule:File:Shading": "File_Name",
    "Construction:WindowDataFile": "File_Name",
    "Table:Lookup": "External_File_Name",
    "Table:IndependentVariable": "External_File_Name",
    "Chiller:Electric:ASHRAE205": "Representation_File_Name",
    "Coil:DX:ASHRAE205:Performance": "Representation_File_Name",
}
STATED_VERSION = r'(?i)(?:^|;)\s*version\s*,([^;]*)|"version_identifier"\s*:\s*"?([\d.]+)'


def load(path: Path, *, text: str | None = None, energyplus: Path | None = None) -> Model:
    """Read IDF or epJSON, or `text` in the file's place. `energyplus` names an installation.

    HVAC templates are expanded and referenced files gathered. The file itself is never changed.
    """
    text = text or read_text(path)
    is_json = text.lstrip().startswith("{")
    stated = re.search(STATED_VERSION, text if is_json else re.sub(r"!.*", "", text))
    version = (stated and version_in(stated[1] or stated[2] or "")) or BUNDLED.version
    engine, transitions = convert.engine_for(version, path, energyplus)
    if is_json and transitions:
        raise InputError(f"{path}: only IDF files can be upgraded. Convert it with its own version of EnergyPlus.")
    if is_json:
        text = convert.from_epjson(text, engine, path)
    model = parse(convert.upgraded(text, transitions, path) if transitions else text, engine)
    if not any(model.objects("Version", "Building", "Zone")):
        raise InputError(f"{path}: this is not an EnergyPlus model in IDF or epJSON form.")

    if templates := list(model.objects("HVACTemplate:*")):
        for template in templates:
            # ExpandObjects refuses some templates that leave out their last fields.
            template.obj.extend([""] * (len(template.objls) - len(template.obj)))
        model = parse(convert.expanded(model.text(), engine, idd_path(engine), path), engine)
    gather_files(model, path)
    model.upgraded_from = version if transitions else None
    return model


def gather_files(model: Model, path: Path) -> None:
    """Read the files that a model refers to and does not hold yet. `path` is the model's own."""
    held = set(model.files)
    for kind, name in FILE_FIELDS.items():
        for item in model.objects(kind):
            if item[name] and item[name] not in held:
                model.sources.append(source := _referenced(str(item[name]), path))
                item[name] = _gather(model.files, source)


def load_any(source: Location | IDF, *, energyplus: Path | None = None) -> Model:
    """A file, `doe:NAME`, or an eppy model."""
    if isinstance(source, str | PathLike):
        return load(locate(str(source), Path()), energyplus=energyplus)
    origin = source.idfname if isinstance(source.idfname, str | PathLike) else "model.idf"
    return load(
        Path(origin),
        text="".join(repr(item) for items in source.idfobjects.values() for item in items),
        energyplus=energyplus,
    )


def _referenced(name: str, model: Path) -> Path:
    """A path from the model's folder. One from a colleague's machine finds the file of that name beside the model."""
    path = model.parent / name.replace("\\", "/")
    for candidate in (path, model.parent / path.name):
        if candidate.is_file():
            return candidate
    raise InputError(f"{model}: the model refers to {name}, which is not there. Put that file beside the model.")


def _gather(files: dict[str, bytes], source: Path) -> str:
    """File a referenced file under a plain name that clashes with no other file, and give the name."""
    content = read_bytes(source)
    plain = re.sub(r"^input-\d+-", "", re.sub(r"[^\w.-]", "_", source.name, flags=re.ASCII))
    name = next((name for name, known in files.items() if known == content), f"input-{len(files) + 1}-{plain}")
    files[name] = content
    return name
