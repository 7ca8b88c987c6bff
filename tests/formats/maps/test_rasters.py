import sys

import numpy as np
import pytest
import rasterio
from rasterio import Affine

import brushfire as bf
from brushfire.formats import parse_grid, save_field, save_path
from tests.formats.maps.samples import ESRI, ROOM, costs, picture

pytestmark = pytest.mark.filterwarnings("ignore::rasterio.errors.NotGeoreferencedWarning")
NORTH_UP = Affine(30, 0, 500_000, 0, -20, 4_000_000)
VALUES = np.array([[2, 0, 4], [9, 3, 5]])


def tiff(path, values=VALUES, transform=NORTH_UP, crs="EPSG:32633", **profile):
    layers = values.reshape(-1, *values.shape[-2:])
    profile |= dict(zip(("count", "height", "width"), layers.shape, strict=True))
    with rasterio.open(
        path, "w", dtype=values.dtype, transform=transform, crs=crs, **profile
    ) as file:
        file.write(layers)
    return path


@pytest.mark.parametrize(
    ("dtype", "no_data"), [("u1", 255), ("i2", -32768), ("f4", -3.4e38), ("f4", np.nan), ("f8", 7)]
)
def test_values_are_costs_and_no_data_is_wall(tmp_path, dtype, no_data):
    values = np.where(VALUES == 9, no_data, VALUES).astype(dtype)
    path = tiff(tmp_path / "a.tif", values, nodata=no_data, compress="lzw")
    grid = bf.load_grid(path, zero="wall")
    assert (costs(grid), grid.spacing) == ([[2, 0, 4], [0, 3, 5]], (20, 30))
    assert bf.distance_field(grid, (1, 1))[0, 2] == 5 * 30 + 4 * 20
    assert picture(bf.load_grid(path, zero="free")) == ["...", "#.."]
    assert costs(bf.load_grid(path, walls=5)) == [[2, 1, 4], [0, 3, 0]]


@pytest.mark.parametrize(
    "transform",
    [NORTH_UP, Affine(30, 0, 5, 0, 20, 7), Affine(24, 12, 5, 18, -16, 7)],
    ids=["north-up", "south-up", "rotated"],
)
def test_cells_lie_where_rasterio_says_and_a_result_lies_over_them(tmp_path, transform):
    grid = bf.load_grid(tiff(tmp_path / "a.tif", transform=transform), zero="wall")
    cells = np.argwhere(VALUES >= 0)
    points = np.transpose(rasterio.transform.xy(transform, *cells.T))
    assert grid.frame.to_metres(cells) == pytest.approx(points)
    assert grid.frame.to_cell(points).tolist() == cells.tolist()
    assert grid.frame.to_cell((transform.c, transform.f)) == (0, 0)
    field = bf.distance_field(grid, (0, 0))
    save_field(field.distances, tmp_path / "b.tif", grid)
    with rasterio.open(tmp_path / "b.tif") as result:
        assert (result.transform, result.crs) == (transform, "EPSG:32633")
        assert (
            result.read(1, masked=True).tolist()
            == np.where(field.reached, field.distances, None).tolist()
        )


def test_degrees_become_metres_on_the_ground(tmp_path):
    grid = bf.load_grid(
        tiff(tmp_path / "a.tif", transform=Affine(1, 0, 5, 0, -1, 61), crs=4326), zero="wall"
    )
    # The lengths of a degree at latitude 60 on WGS 84.
    assert grid.spacing == pytest.approx((111_412, 55_800), abs=1)
    assert (grid.frame.unit, grid.frame.to_metres((0, 0))) == ("°", (5.5, 60.5))
    assert bf.load_grid(tiff(tmp_path / "b.tif", crs=2263), zero="wall").frame.unit == "ft"


def test_a_plain_tiff_takes_its_place_from_a_world_file(tmp_path):
    path = tiff(tmp_path / "a.tif", VALUES + 1, transform=None, crs=None)
    assert (bf.load_grid(path).frame, bf.load_grid(path).spacing) == (None, None)
    (tmp_path / "a.tfw").write_text("2\n0\n0\n-2\n101\n49\n")
    assert bf.load_grid(path).frame.transform == (2, 0, 100, 0, -2, 50)


def test_what_a_tiff_leaves_open_is_asked_for_or_refused(tmp_path, monkeypatch):
    path = tiff(tmp_path / "a.tif", np.stack([VALUES, VALUES + 1]).astype("u1"))
    assert costs(bf.load_grid(path, band=2, zero="wall"))[0] == [3, 1, 5]
    with pytest.raises(bf.InvalidInput, match=r"2 bands.*--band 1"):
        bf.load_grid(path)
    with pytest.raises(bf.InvalidInput, match="over the limit of 5 cells"):
        bf.load_grid(path, max_cells=5)
    with pytest.raises(bf.InvalidInput, match="cut short"):
        parse_grid(path.read_bytes()[:-8], "a.tif", band=1)
    with pytest.raises(bf.InvalidInput, match="rotation shears"):
        bf.load_grid(tiff(tmp_path / "b.tif", transform=Affine(2, 1, 0, 0, -2, 0)), zero="wall")
    monkeypatch.setitem(sys.modules, "rasterio", None)
    with pytest.raises(bf.InvalidInput, match="pip install rasterio"):
        bf.load_grid(path)


@pytest.mark.parametrize(
    "text",
    [
        ESRI,
        ESRI.upper().replace("NCOLS 5\nNROWS 3", "NROWS\t3\n  NCOLS   5"),
        ESRI.replace("xllcorner 10", "xllcenter 11").replace("yllcorner 20", "yllcenter 21,0"),
        ESRI.replace("cellsize 2", "dx 2\ndy 2").replace(" 1\n", " 1 ").replace("1 1", "1\n1"),
        ESRI.replace("-9999", "0"),
        ESRI.replace("-9999", "nan"),
        ESRI.replace("-9999", "-3.4028234663852886e+38", 1).replace("-9999", "-3.402823e+38"),
    ],
    ids=range(7),
)
def test_esri_ascii_is_read_however_its_header_and_lines_are_laid_out(text):
    grid = parse_grid(text, "a")
    assert (picture(grid), grid.spacing) == (ROOM, (2, 2))
    assert grid.frame.to_metres((2, 0)) == (11, 21)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("nrows 3", "nrows 4", "20 cells, and there are 15"),
        ("nrows 3", "nrows 2", "10 cells, and there are more"),
        ("nrows 3", "nrows 3.5", "needs `nrows`"),
        ("cellsize 2", "cellsize 0", "`cellsize` above 0"),
        ("1 1 1", "1 x 1", "line 9: 'x' is not a number"),
    ],
)
def test_a_bad_esri_file_is_explained(old, new, message):
    with pytest.raises(bf.InvalidInput, match=message):
        parse_grid(ESRI.replace(old, new), "a")


def test_an_esri_result_and_a_path_keep_the_frame(tmp_path):
    grid = bf.load_grid(tiff(tmp_path / "a.tif"), zero="wall")
    field = bf.distance_field(grid, (0, 0))
    save_field(field.distances, tmp_path / "b.asc", grid)
    with rasterio.open(tmp_path / "b.asc") as result:
        assert result.transform == NORTH_UP
        assert result.read(1, masked=True).tolist() == [[0, None, 500], [180, 270, 420]]
    save_path(field.path((1, 0)), tmp_path / "c.csv")
    assert (tmp_path / "c.csv").read_text().split() == [
        "row,col,x,y",
        "0,0,500015,3999990",
        "1,0,500015,3999970",
    ]


def test_real_rasters_are_as_rasterio_reads_them(maps):
    paths = [path for path in (maps / "rasters").iterdir() if path.suffix != ".txt"]
    assert len(paths) == 5
    for path in paths:
        grid = bf.load_grid(path, zero="wall")
        with rasterio.open(path) as theirs:
            wanted = theirs.read(1, masked=True).filled(0).clip(0)
            assert grid.frame.transform == tuple(theirs.transform)[:6]
        assert np.allclose(costs(grid), wanted, rtol=1e-7, atol=0)


def row_of(values):
    return f"ncols {len(values.split())}\nnrows 1\nxllcorner 0\nyllcorner 0\ncellsize 1\n{values}"


@pytest.mark.parametrize(
    ("values", "options", "message"),
    [
        ("0 2 0", {}, "2 cells are 0.*--zero wall.*--zero free"),
        ("0 2 -3", {"walls": "negative"}, "1 cell is 0"),
        ("0 1 1", {}, "only 0 and 1.*--walls 1"),
        ("-1 2 -3.5", {}, "2 cells are negative, down to -3.5.*--walls negative"),
        ("-1 0 -3", {"zero": "free", "walls": -1}, "1 cell is negative"),
    ],
)
def test_values_of_zero_or_less_are_refused_until_they_are_explained(values, options, message):
    with pytest.raises(bf.InvalidInput, match=message):
        parse_grid(row_of(values), "a", **options)


@pytest.mark.parametrize(
    ("options", "wanted"),
    [
        ({"zero": "wall"}, [None, None, None, 7]),
        ({"zero": "free", "walls": "negative"}, [None, None, 0, 7]),
        ({"zero": "free", "walls": [7, "negative"]}, [None, None, 0, None]),
        ({"floor": 0, "walls": "negative"}, [None, None, 1, 7]),
        ({"walls": "0,negative"}, [None, None, None, 7]),
        ({"walls": "-1,-2.5"}, [None, None, 1, 7]),
        ({"floor": "-1,0", "walls": -2.5}, [1, None, 1, 7]),
    ],
)
def test_options_say_what_zeros_and_negative_values_are(options, wanted):
    grid = parse_grid(row_of("-1 -2.5 0 7"), "a", **options)
    assert np.where(grid.passable, 1 if grid.cost is None else grid.cost, None).tolist() == [wanted]


@pytest.mark.parametrize(
    "value", [7, 2.5, 4e9, 4_000_000_001, 2**0.5, 1e-60, 1e300, -3e9, -(2**31)]
)
def test_gdal_reads_back_exactly_what_an_asc_file_was_given(tmp_path, value):
    save_field([[value, np.inf, 1]], tmp_path / "a.asc", bf.Grid(walls=[[0, 1, 0]]))
    with rasterio.open(tmp_path / "a.asc") as result:
        assert result.read(1, masked=True).tolist() == [[value, None, 1]]
    assert picture(bf.load_grid(tmp_path / "a.asc", floor=value)) == [".#."]


@pytest.mark.parametrize("code", [32633, 4326, 3857, 2263, 8857])
def test_a_saved_asc_file_has_its_own_coordinate_system_and_no_older_one(tmp_path, code):
    grid = bf.load_grid(tiff(tmp_path / "a.tif", VALUES + 1, Affine(1, 0, 5, 0, -1, 61), code))
    save_field(VALUES + 1, path := tmp_path / "b.asc", grid)
    with rasterio.open(path) as result:
        assert result.crs.to_dict() == rasterio.CRS.from_epsg(code).to_dict()
    assert bf.load_grid(path).spacing == pytest.approx(grid.spacing)
    (tmp_path / "b.asc.aux.xml").write_text("<PAMDataset/>")
    save_field(VALUES, path, bf.Grid(walls=VALUES == 0))
    assert sorted(each.name for each in tmp_path.iterdir()) == ["a.tif", "b.asc"]
