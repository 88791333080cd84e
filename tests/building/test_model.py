import json
import random

import pytest

from hybrid.building.model import parse
from hybrid.engine.installation import BUNDLED

HEAD = "Version,25.2;Building,Shop;GlobalGeometryRules,UpperLeftCorner,Counterclockwise,World;"


def as_the_engine_reads(text, folder):
    folder.mkdir()
    (folder / "in.idf").write_bytes(text.encode())
    assert BUNDLED.execute(["--convert-only", "in.idf"], folder, 60) == 0
    return json.loads((folder / "in.epJSON").read_bytes())


def test_without_a_comma_the_later_value_of_a_field_wins():
    model = parse("Construction,\n Shell, ! Name\n Block ! Outside\n Plaster; ! Inside\n")
    assert next(model.objects("Construction")).obj == ["Construction", "Shell", "Plaster"]


@pytest.mark.engine
def test_carelessly_typed_text_means_what_it_means_to_the_engine(tmp_path):
    rng = random.Random(0)
    commas = [",", " ,\t", ",\r\n", ", ! a, b; c\n", " ! before the comma\n,", ",\n\n! a line\n"]
    lost = [" ! no comma\n", "! none; here\r\n ! nor here\n"]

    def join(values, separators):
        return "".join(f"{rng.choice(separators)}{value}" for value in values)

    text = HEAD
    for n in range(30):
        layers = ["A", f"B{rng.choice(lost)}C", "007", "1e3"]
        doubled = "0.1" + rng.choice([*lost, "\n", " \r\n"]) + "0.2"
        text += f"construction,Wall é {n}" + join(layers, commas) + rng.choice([";", ",,,\r\n;", ";;"])
        text += f"\nMaterial,M{n}" + join(["Rough", doubled, "+.5", "1E3", "900."], commas) + " ! last\n;"
        text += f"ZoneList,L{n}," + "First" + join([f"Z{zone}" for zone in range(25)], commas + lost) + ";"
        text += f"Schedule:Day:List,D{n},,No,60,0" + join(range(23), [*commas, *lost, "\n"]) + ";"
    text += "Zone,Ends without a semicolon"
    assert as_the_engine_reads(parse(text).text(), tmp_path / "ours") == as_the_engine_reads(text, tmp_path / "own")


def test_a_copy_is_whole_and_apart_even_where_an_object_has_outgrown_its_fields():
    names = [f"node {number}" for number in range(700)]
    model = parse(f"Version,25.2; Zone,Room; ZoneList,Zones,{','.join(names)}; NodeList,Nodes,first;")
    next(model.objects("NodeList")).obj[2:] = names
    before, copy = model.text(), model.copy()
    assert parse(copy.text(comments=True)).text() == before
    next(copy.objects("Zone")).Name = "Hall"
    copy.remove("ZoneList")
    copy.add("Building")
    assert model.text() == before
    assert [item.obj[1] for item in parse(copy.text()).objects("Zone*")] == ["Hall"]
