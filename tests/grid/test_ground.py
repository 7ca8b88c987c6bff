"""Lengths on the ground in many coordinate systems, against pyproj's geodesics."""

import heapq
import itertools
import math
import pickle
import random
import sys

import numpy as np
import pyproj
import pytest

import brushfire as bf
from brushfire.formats import parse_grid
from brushfire.formats.scene import dump_scene, parse_scene
from brushfire.grid import Frame
from brushfire.grid.ground.globe import read_crs
from brushfire.studio import uploads
from brushfire.studio.views.race import race

GEOD = pyproj.Geod(ellps="WGS84")
MODIS = "+proj=sinu +R=6371007.181"
HALF = 20_037_508.342789244  # of Web Mercator's world
WGS84 = pyproj.CRS(4326).to_wkt("WKT1_ESRI")


def north_up(left, top, size):
    return size, 0, left, 0, -size, top


RASTERS = {
    "world": (4326, north_up(-180, 90, 10), (18, 36)),
    "centres on the poles and twice on the date line": (4326, north_up(-185, 95, 10), (19, 37)),
    "cells that do not divide the world": (4326, north_up(0, 70, 11), (12, 33)),
    "rows beyond the pole": (4326, north_up(5, 93, 1), (14, 12)),
    "south-up degrees": (4269, (0.5, 0, -100, 0, 0.25, 60), (15, 14)),
    "rotated degrees": (4326, (0.4, 0.3, 10, 0.3, -0.4, 65), (13, 15)),
    "longitude down the rows": (4326, (0, 12, -180, 10, 0, -60), (30, 12)),
    "grads": (4807, north_up(0, 55, 0.5), (12, 12)),
    "Oslo in Web Mercator": (3857, north_up(1_190_000, 8_385_000, 100), (12, 12)),
    "the world in Web Mercator": (3857, north_up(-HALF, HALF, HALF / 16), (32, 32)),
    "Mercator over the date line": (3857, north_up(19e6, 9e6, 2e5), (12, 12)),
    "the pole, stereographic": (3413, north_up(-2.1e6, 2.1e6, 2e5), (21, 21)),
    "a MODIS tile": (MODIS, north_up(7_783_653, 6_671_703, 50_000), (16, 16)),
    "small sheared cells": (MODIS, north_up(7_783_653, 6_671_703, 463.3), (30, 30)),
    "the world, sinusoidal": (MODIS, north_up(-2e7, 1e7, 1e6), (20, 40)),
    "the world, Mollweide": ("ESRI:54009", north_up(-1.8e7, 9e6, 9e5), (20, 40)),
    "Albers": (5070, north_up(-2e6, 3.1e6, 30), (12, 12)),
    "EASE-Grid": (6933, north_up(0, 7e6, 36_000), (12, 12)),
    "feet": ("+proj=merc +datum=WGS84 +units=us-ft", north_up(0, 3e7, 1e5), (12, 12)),
    "UTM far from its zone": ("EPSG:32633+5773", (8e3, 6e3, 2e6, 6e3, -8e3, 5e6), (12, 12)),
}
every_raster = pytest.mark.parametrize("name", RASTERS)


def raster(crs, transform, shape, **rules):
    frame = Frame.of_raster(transform, shape[0], crs=pyproj.CRS(crs), width=shape[1])
    return bf.Grid(**{"cost": np.ones(shape), **rules}, frame=frame, spacing="ground")


def rough(name, **rules):
    """Return a raster with some walls, its open cells, and a seeded source of chance."""
    rng = random.Random(name)
    shape = RASTERS[name][2]
    cost = np.reshape(rng.choices([0, 1, 2], [1, 9, 3], k=math.prod(shape)), shape)
    grid = raster(*RASTERS[name], cost=cost, **rules)
    return grid, list(map(tuple, np.argwhere(grid.passable).tolist())), rng


def geodesics(grid, first, second):
    """Measure between places given as rows and columns, in the grid's unit."""
    crs = pyproj.CRS(grid.frame.crs).to_2d()
    undo = pyproj.Transformer.from_crs(crs, crs.geodetic_crs, always_xy=True).transform
    scale = math.degrees(crs.geodetic_crs.axis_info[0].unit_conversion_factor)
    ends = [
        scale * np.array(undo(*grid.frame.to_metres(np.reshape(each, (-1, 2))).T))
        for each in np.broadcast_arrays(first, second)
    ]
    metres = np.array(GEOD.inv(*ends[0], *ends[1])[2])
    return metres / (1200 / 3937 if grid.frame.unit == "ft" else 1)


def least_costs(grid, source, toward):
    """Run Dijkstra's algorithm over geodesics, with eight moves that cut corners."""
    shape, wraps = np.array(grid.shape), np.broadcast_to(grid.wrap, 2)
    links, cells = {}, np.argwhere(grid.passable)
    for offset in set(itertools.product((-1, 0, 1), repeat=2)) - {(0, 0)}:
        ends = np.where(wraps, (cells + offset) % shape, cells + offset)
        legal = ((ends >= 0) & (ends < shape)).all(axis=1)
        legal[legal] = grid.passable[tuple(ends[legal].T)]
        starts, ends = cells[legal], ends[legal]
        costs = geodesics(grid, starts, ends) * grid.cost[tuple(ends.T)]
        costs *= grid.steps[offset][tuple(starts.T)] if offset in (grid.steps or ()) else 1
        for a, b, cost in zip(map(tuple, starts), map(tuple, ends), costs, strict=True):
            links.setdefault(b if toward else a, []).append((a if toward else b, cost))
    best, heap = np.full(grid.shape, np.inf), [(0, source)]
    while heap:
        cost, cell = heapq.heappop(heap)
        if cost < best[cell]:
            best[cell] = cost
            for other, step in links.get(cell, ()):
                heapq.heappush(heap, (cost + step, other))
    return best


@every_raster
@pytest.mark.parametrize("toward", [False, True])
def test_fields_and_paths_cost_their_lengths_on_the_ground(name, toward):
    steps = {(0, 1): 1.5, (-1, 1): np.inf} if toward else None
    grid, cells, rng = rough(name, moves=8, corners="free", steps=steps)
    source, end = rng.sample(cells, 2)
    field = bf.distance_field(grid, source, toward=toward)
    near = 1e-4 * max(grid.spacing)  # steps at a pole have almost no length
    np.testing.assert_allclose(field, least_costs(grid, source, toward), 1e-3, near)
    path = bf.find_path(grid, *((end, source) if toward else (source, end)))
    assert path.cost == pytest.approx(field[end], 1e-9)
    for each in (path, field.path(end)):
        assert each.length == pytest.approx(geodesics(grid, each[:-1], each[1:]).sum(), 1e-3)


@every_raster
def test_on_even_ground_a_path_costs_its_length_both_ways(name):
    grid = raster(*RASTERS[name], moves=16)
    ends = random.Random(name).sample(np.argwhere(grid.passable).tolist(), 2)
    there, back = bf.find_path(grid, *ends), bf.find_path(grid, *ends[::-1])
    assert [there.length, back.cost, back.length] == pytest.approx([there.cost] * 3, 1e-9)
    lengths, shape = grid.step_lengths(), np.array(grid.shape)
    hops = (np.diff(there, axis=0) + 2) % shape - 2
    steps = [lengths[tuple(hop)][cell] for cell, hop in zip(there, hops.tolist(), strict=False)]
    assert sum(steps) == pytest.approx(there.length, 1e-9)


@every_raster
def test_legs_are_measured_along_the_ground_that_they_cross(name):
    grid, cells, rng = rough(name, moves=8)
    grid.set_cost(cells, 1)
    start = rng.choice(cells)
    goal = rng.choice(np.argwhere(bf.distance_field(grid, start).reached).tolist())
    route = bf.find_path(grid, start, goal, any_angle=True)
    assert route.cost == pytest.approx(route.length, 1e-9)
    assert route.length >= geodesics(grid, start, goal).item() * (1 - 1e-4)
    assert route.length <= bf.find_path(grid, start, goal).length * 1.005
    if not grid.wrap:
        line = np.concatenate([np.linspace(a, b, 50) for a, b in itertools.pairwise(route)])
        assert route.length == pytest.approx(geodesics(grid, line[:-1], line[1:]).sum(), 2e-3)


@pytest.mark.parametrize(
    ("start", "goal"),
    [((29, 10), (29, 130)), ((49, 106), (38, 180)), ((123, 331), (52, 57)), ((20, 0), (140, 100))],
)
def test_an_any_angle_route_over_open_sea_follows_the_great_circle(start, goal):
    sea = raster(4326, north_up(-180, 90, 1), (180, 360))
    route = bf.find_path(sea, start, goal, any_angle=True)
    assert route.length == pytest.approx(geodesics(sea, start, goal).item(), 3e-3)


@every_raster
def test_clearance_and_the_nearest_open_cell_go_by_the_ground(name):
    grid, cells, rng = rough(name)
    walls = np.argwhere(raster(*RASTERS[name]).passable & ~grid.passable)
    clearance = grid.clearance()
    for cell in rng.sample(cells, 12):
        assert clearance[cell] == pytest.approx(geodesics(grid, cell, walls).min(), 1e-3, 1e-3)
    for wall in rng.sample(walls.tolist(), 4):
        found = geodesics(grid, wall, grid.nearest_open(wall)).item()
        assert found == pytest.approx(geodesics(grid, wall, cells).min(), 1e-3, 1e-3)


@pytest.mark.parametrize("name", [name for name in RASTERS if "twice" not in name])
def test_a_radius_is_on_the_ground(name):
    grid = raster(*RASTERS[name])
    wall = grid.shape[0] // 2, grid.shape[1] // 2
    grid.set_passable(wall, False)
    corners = np.array([(-1, -1), (-1, 1), (1, 1), (1, -1), (-1, -1)]) / 2 + wall
    edge = np.concatenate([np.linspace(a, b, 201) for a, b in itertools.pairwise(corners)])
    for offset in [(1, 0), (-1, 1), (0, -2), (3, 2)]:
        gap = geodesics(grid, cell := tuple(np.add(wall, offset)), edge).min()
        assert grid.for_unit(radius=0.997 * gap).passable[cell]
        assert not grid.for_unit(radius=1.003 * gap).passable[cell]


def asc(left, bottom, size, shape, prj=WGS84, **options):
    header = f"ncols {shape[1]}\nnrows {shape[0]}\nxllcorner {left}\nyllcorner {bottom}\n"
    text = f"{header}cellsize {size}\n" + "1 " * math.prod(shape)

    def beside(name):
        return {"a.prj": prj.encode()}[name]

    return parse_grid(text, "a.asc", read_beside=beside, **options)


@pytest.fixture
def no_extra(monkeypatch):
    read_crs.cache_clear()
    monkeypatch.setitem(sys.modules, "pyproj", None)
    monkeypatch.setitem(sys.modules, "rasterio", None)


@pytest.mark.parametrize(
    "prj",
    [WGS84, pyproj.CRS(4269).to_wkt("WKT1_GDAL", pretty=True), pyproj.CRS(4326).to_wkt()],
    ids=["Esri", "GDAL", "WKT 2"],
)
def test_a_world_in_plain_degrees_shrinks_and_wraps_without_the_extra(prj, no_extra):
    world = asc(0, -90, 1, (180, 360), prj)
    assert world.wrap == (False, True)
    assert bf.find_path(world, (29, 0), (29, 20)).cost == pytest.approx(1_099_000, abs=500)
    assert bf.find_path(world, (89, 359), (89, 0)).length == pytest.approx(111_315, abs=5)
    assert world.frame.to_metres(world.frame.to_cell((-159.5, 60.5))) == (200.5, 60.5)


def test_a_projection_says_that_it_needs_the_extra(request):
    prj = pyproj.CRS(3857).to_wkt("WKT1_ESRI")
    request.getfixturevalue("no_extra")
    with pytest.raises(bf.InvalidInput, match=r"a\.asc: .*extra `gis`"):
        asc(0, 0, 1, (2, 2), prj)


@pytest.mark.parametrize("dialect", ["WKT1_ESRI", "WKT1_GDAL", "WKT2_2019"])
def test_a_hundred_cells_of_web_mercator_at_oslo_are_five_kilometres(dialect):
    oslo = asc(1_190_000, 8_380_000, 100, (3, 101), pyproj.CRS(3857).to_wkt(dialect))
    assert bf.find_path(oslo, (1, 0), (1, 100)).cost == pytest.approx(5030, 2e-3)


@pytest.mark.parametrize(
    ("crs", "left", "bottom", "unit"),
    [(32633, 3e5, 6e6, "m"), (27700, 4e5, 3e5, "m"), (2263, 1e6, 2e5, "ft"), (3857, 0, 0, None)],
)
def test_a_projection_that_is_true_enough_is_taken_at_its_word(crs, left, bottom, unit):
    grid = asc(left, bottom, 30, (4, 4), pyproj.CRS(crs).to_wkt("WKT1_ESRI"))
    if unit:
        assert (grid.spacing, grid.frame.unit, grid.wrap) == ((30, 30), unit, False)
    else:  # even on the equator, Web Mercator is 0.7% out from north to south
        assert grid.spacing == pytest.approx((29.8, 30), 1e-3)


def test_a_site_plan_and_another_planet_have_their_own_measures():
    plan = asc(0, 0, 2, (2, 2), 'LOCAL_CS["site",UNIT["foot",0.3048]]')
    assert (plan.spacing, plan.frame.unit) == ((2, 2), "ft")
    moon = raster("+proj=longlat +R=1737400", north_up(0, 0.5, 1), (1, 3))
    assert bf.distance_field(moon, (0, 0))[0, 1] == pytest.approx(math.radians(1_737_400), 1e-3)


@pytest.mark.parametrize(
    ("place", "prj", "message"),
    [
        ((5e5, 4e6, 30, (2, 2)), WGS84, "off the globe"),
        ((0, 0, 10, (2, 40)), WGS84, "more than once round"),
        ((0, 0, 1, (2, 2)), "PROJCS[nonsense]", "not one that PROJ can use"),
    ],
)
def test_a_raster_that_cannot_be_measured_is_refused_until_given_a_spacing(place, prj, message):
    with pytest.raises(bf.InvalidInput, match=f"{message}.*--spacing"):
        asc(*place, prj)
    assert bf.distance_field(asc(*place, prj, spacing=1), (0, 0))[1, 1] == 2


@pytest.mark.parametrize(
    ("transform", "width", "columns"),
    [
        (north_up(0, 1, 1), 360, {-159.5: 200, 0: 0, 360: 0, -0.5: 359, 720.5: 0}),
        (north_up(0, 1, 1), None, {-159.5: 200, 0: 0, 360: 0, 359.5: 359}),
        (north_up(-180, 1, 1), 360, {200.5: 20, 180: 0, -180: 0}),
        (north_up(170, 1, 1), 20, {-175.5: 14, 169.5: -1, 190.5: 20}),
        ((-1, 0, 180, 0, -1, 1), 360, {180: 0, -180: 0, 180.5: 359}),
    ],
)
def test_longitudes_are_found_modulo_360(transform, width, columns):
    frame = Frame.of_raster(transform, 1, "°", width=width)
    assert {x: frame.to_cell((x, 0.5))[1] for x in columns} == columns
    assert frame.to_cell([(x, 0.5) for x in columns])[:, 1].tolist() == list(columns.values())


def test_cells_off_the_globe_are_walls():
    world = raster(*RASTERS["the world, sinusoidal"])
    x, y = world.frame.to_metres(np.argwhere(np.ones(world.shape))).T
    radius = 6_371_007.181
    assert (world.passable.ravel() == (abs(x) <= math.pi * radius * np.cos(y / radius))).all()
    assert world.passable[world.nearest_open((0, 0))]


def as_scene(grid):
    return parse_scene(dump_scene(uploads.of_grid(grid, "a.tif", "map")), "a.json").grid()


@pytest.mark.parametrize("name", ["world", "a MODIS tile"])
@pytest.mark.parametrize(
    "twin",
    [
        as_scene,
        bf.Grid.copy,
        lambda grid: pickle.loads(pickle.dumps(grid)),
        lambda grid: bf.Grid(cost=grid.cost, passable=grid.passable, spacing=grid.spacing),
    ],
)
def test_true_lengths_go_wherever_a_grid_or_its_spacing_goes(name, twin):
    grid, cells, _ = rough(name)
    expected = bf.distance_field(grid, cells[0])
    np.testing.assert_array_equal(bf.distance_field(twin(grid), cells[0]), expected)


def test_the_studios_race_is_run_on_the_ground():
    grid, cells, _ = rough("world")
    figures = race(grid, np.array(cells[:1]), np.array(cells[-1:]), ["astar"])["race"][0]
    assert figures["cost"] == pytest.approx(bf.find_path(grid, cells[0], cells[-1]).cost)


@pytest.mark.parametrize("shape", [(1, 1), (1, 40), (40, 1)])
@pytest.mark.parametrize("crs", [4326, 3413])
def test_a_raster_may_be_one_cell_thick(crs, shape):
    grid = raster(crs, north_up(0, 90, 1 if crs == 4326 else 1e5), shape, moves=8)
    end = shape[0] - 1, shape[1] - 1
    for any_angle in (False, True):
        assert bf.find_path(grid, end, end, any_angle=any_angle).length == 0
        assert bf.find_path(grid, (0, 0), end, any_angle=any_angle).length == pytest.approx(
            geodesics(grid, (0, 0), end).item(), 0.03
        )
    assert np.isinf(grid.clearance()).all()
    assert grid.for_unit(radius=1e6).passable.all()


def test_a_grid_with_only_a_frame_counts_cells_but_has_lengths_on_the_ground():
    world = raster(*RASTERS["world"])
    path = bf.find_path(bf.Grid(passable=world.passable, frame=world.frame), (2, 0), (2, 2))
    assert (path.cost, path.length) == (2, pytest.approx(2 * world.step_lengths()[0, 1][2, 0]))


def test_the_user_decides_whether_a_world_wraps():
    assert asc(0, 0, 10, (1, 36), wrap=False).wrap is False


def test_a_rasters_spacing_is_refused_where_it_would_mislead():
    world = raster(*RASTERS["world"])
    with pytest.raises(bf.InvalidInput, match="a frame of its own"):
        bf.Grid(walls=np.zeros((3, 3)), spacing=world.spacing)
    with pytest.raises(bf.InvalidInput, match="hexagons"):
        raster(*RASTERS["world"], moves="hex")
    with pytest.raises(bf.InvalidInput, match="with a frame"):
        bf.Grid(walls=[[0]], spacing="ground")
