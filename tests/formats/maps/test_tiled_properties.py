"""Lists, enums and classes."""

import json

import pytest

import brushfire as bf
from brushfire.formats import parse_grid
from tests.formats.maps.samples import costs, picture


def setting(**values):
    each = "".join(f'<property name="{name}" value="{value}"/>' for name, value in values.items())
    return f"<properties>{each}</properties>"


def level(*tiles, tileset="", more=""):
    listed = "".join(f'<tile id="{number}" {tile}</tile>' for number, tile in enumerate(tiles))
    return f"""<map orientation="orthogonal" width="3" height="1" tilewidth="8" tileheight="8">
        <tileset firstgid="1" {tileset}>{listed}</tileset>
        <layer name="g"><data encoding="csv">1,2,3</data></layer>{more}</map>"""


def row(text, **options):
    return picture(parse_grid(text, "a.tmx", **options))[0]


def project(folders=(".",), **classes):
    types = [{"name": name, "type": "class", "members": each} for name, each in classes.items()]
    return json.dumps({"folders": folders, "propertyTypes": types})


ROCKS = level('type="Rock">', f'type="Rock">{setting(solid="false", effort=2)}')
ROCK = [
    {"name": "solid", "type": "bool", "value": True},
    {"name": "effort", "type": "int", "value": 5},
]
XML_LISTS = level(
    """><properties><property name="tags" type="list"><item value="deep"/>
       <item type="list"><item value="water"/></item></property></properties>""",
    f"""><properties><property name="tags" type="list">
        <item type="class" propertytype="Trap">{setting(harm=3)}</item></property>
        <property name="ways" propertytype="Ways" value="fly,swim"/></properties>""",
    '><properties><property name="tags" type="list"/></properties>',
)
WATER = {"type": "list", "value": [{"type": "string", "value": "water"}]}
TRAP = {"type": "class", "propertytype": "Trap", "value": {"harm": 3}}
JSON_TAGS = [[{"type": "string", "value": "deep"}, WATER], [TRAP], []]
JSON_TILES = [
    {"id": number, "properties": [{"name": "tags", "type": "list", "value": tags}]}
    for number, tags in enumerate(JSON_TAGS)
]
JSON_TILES[1]["properties"].append({"name": "ways", "propertytype": "Ways", "value": "fly,swim"})
JSON_LISTS = json.dumps(
    {"orientation": "orthogonal", "width": 3, "height": 1, "tilewidth": 8, "tileheight": 8}
    | {"tilesets": [{"firstgid": 1, "tiles": JSON_TILES}]}
    | {"layers": [{"type": "tilelayer", "data": [1, 2, 3]}]}
)


@pytest.mark.parametrize("text", [XML_LISTS, JSON_LISTS], ids=["xml", "json"])
@pytest.mark.parametrize(
    ("walls", "cells"),
    [("tags=water", "#.."), ("tags=deep", "#.."), ("tags.harm=3", ".#."), ("ways=swim", ".#.")],
)
def test_a_list_or_a_set_of_flags_has_each_of_its_items(text, walls, cells):
    assert row(text, walls=walls) == cells


def test_a_layers_class_names_all_that_it_holds():
    assert row(ROCKS.replace('name="g"', 'name="g" class="Hill"'), walls="class=Hill") == "###"


def test_tiles_are_not_of_their_tilesets_class():
    assert row(level('type="Rock">', tileset='class="Rock"'), walls="class=Rock") == "#.."


@pytest.mark.parametrize(
    ("text", "option", "value"),
    [
        (ROCKS, "walls", "solid"),
        (ROCKS, "floor", "solid=false"),
        (ROCKS, "cost", "effort"),
        (level('type="Rock">', f'type="Bush">{setting(solid="true")}'), "walls", "solid"),
        (level('type="Rock">', f">{setting(solid='false')}"), "walls", "solid"),
        (
            level(
                more=f"""<objectgroup><object class="Rock" x="0" y="0"/>
                <object class="Rock" x="8" y="0">{setting(solid="true")}</object></objectgroup>"""
            ),
            "walls",
            "solid",
        ),
        (
            level(
                *(
                    f'><properties><property name="body" type="class" propertytype="Rock">{members}'
                    "</property></properties>"
                    for members in ("", setting(solid="true"))
                )
            ),
            "walls",
            "body.solid",
        ),
    ],
    ids=range(7),
)
def test_a_default_that_decides_and_is_not_seen_is_refused(text, option, value):
    with pytest.raises(bf.InvalidInput, match=rf"class 'Rock'.*tiled-project.*'stated:{value}'"):
        row(text, **{option: value})
    assert len(row(text, **{option: f"stated:{value}"})) == 3


def test_a_default_that_does_not_decide_is_not_needed():
    assert row(ROCKS, walls="solid, 1") == "#.."
    assert row(ROCKS, walls="class=Rock", floor="stated:solid=false") == "#.."
    spawn = '<objectgroup><object type="Spawn" name="S" x="0" y="0"/></objectgroup>'
    assert row(level(">", f">{setting(solid='true')}", more=spawn), walls="solid") == ".#."


def test_defaults_come_from_the_project_that_holds_the_map(tmp_path):
    (path := tmp_path / "maps" / "a.tmx").parent.mkdir()
    path.write_text(ROCKS)
    (tmp_path / "other.tiled-project").write_text(project(["art"]))
    with pytest.raises(bf.InvalidInput, match="class 'Rock'"):
        bf.load_grid(path, walls="solid")
    (tmp_path / "game.tiled-project").write_text(project(Rock=ROCK))
    assert picture(bf.load_grid(path, walls="solid")) == ["#.."]
    assert costs(bf.load_grid(path, cost="effort")) == [[5, 2, 1]]


def test_a_member_that_is_a_class_has_that_classs_defaults(tmp_path):
    body = {"name": "body", "type": "class", "propertyType": "Rock", "value": {"effort": 7}}
    (tmp_path / "game.tiled-project").write_text(project(Rock=ROCK, Crag=[body]))
    soft = f'<property name="body" type="class" propertytype="Rock">{setting(solid=0)}</property>'
    (path := tmp_path / "a.tmx").write_text(
        level('type="Crag">', f'type="Crag"><properties>{soft}</properties>', 'type="Label">')
    )
    assert picture(bf.load_grid(path, walls="body.solid")) == ["#.."]
    assert costs(bf.load_grid(path, cost="body.effort")) == [[7, 7, 1]]


def test_an_objects_own_tile_replaces_its_templates():
    files = {
        "a.tsx": f'<tileset><tile id="0">{setting(solid="true")}</tile></tileset>'.encode(),
        "a.tx": b'<template><tileset firstgid="1" source="a.tsx"/><object gid="1"/></template>',
    }
    more = """<tileset firstgid="11" source="a.tsx"/><objectgroup>
        <object template="a.tx" x="0" y="8"/><object template="a.tx" gid="12" x="8" y="8"/>
        </objectgroup>"""
    assert row(level(more=more), walls="solid", read_beside=files.__getitem__) == "#.."
