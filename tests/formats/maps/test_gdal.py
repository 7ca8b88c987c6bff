"""The files beside a raster, GDAL's other formats, and what GDAL must not be led to."""

import gzip
import sys

import numpy as np
import pytest
import rasterio
import rasterio.shutil
from rasterio import Affine
from rasterio.control import GroundControlPoint

import brushfire as bf
from brushfire.formats import parse_grid
from tests.formats.maps.samples import costs
from tests.formats.maps.test_rasters import tiff

pytestmark = pytest.mark.filterwarnings("ignore::rasterio.errors.NotGeoreferencedWarning")
VALUES = np.array([[2, 7, 4], [9, 3, 5]], "i2")
SQUARE = Affine(30, 0, 500_000, 0, -30, 4_000_000)
ASC = "ncols 3\nnrows 2\nxllcorner 5\nyllcorner 59\ncellsize 1\n2 7 4\n9 3 5\n"
DEGREES = "Projection GEOGRAPHIC\r\nDatum WGS84\r\nUnits DD\r\nParameters\r\n"


def notes(band="", rest=""):
    return f'<PAMDataset>{rest}<PAMRasterBand band="1">{band}</PAMRasterBand></PAMDataset>'


def virtual(source):
    return (
        '<VRTDataset rasterXSize="3" rasterYSize="2"><VRTRasterBand dataType="Byte" band="1">'
        f"<SimpleSource><SourceFilename>{source}</SourceFilename></SimpleSource>"
        "</VRTRasterBand></VRTDataset>"
    )


@pytest.fixture(params=["path", "gzip", "bytes"])
def load(request):
    def by_path(path, **options):
        if request.param == "gzip":
            data, path = path.read_bytes(), path.rename(f"{path}.gz")
            path.write_bytes(gzip.compress(data))
        return bf.load_grid(path, **options)

    def by_bytes(path, **options):
        files = {each.name: each.read_bytes() for each in path.parent.iterdir()}
        return parse_grid(files[path.name], path.name, read_beside=files.__getitem__, **options)

    return by_bytes if request.param == "bytes" else by_path


@pytest.fixture(params=["a.tif", "a.asc"])
def path(request, tmp_path):
    if request.param == "a.tif":
        return tiff(tmp_path / "a.tif", VALUES, Affine(1, 0, 5, 0, -1, 61), crs=None)
    (tmp_path / "a.asc").write_text(ASC)
    return tmp_path / "a.asc"


def test_a_bands_scale_and_offset_apply_to_all_but_no_data(tmp_path, load):
    path = tiff(tmp_path / "a.tif", VALUES, nodata=9)
    with rasterio.open(path, "r+") as file:
        file.scales, file.offsets = [0.1], [-0.3]
    assert costs(load(path, zero="wall")) == [[0, 0.4, 0.1], [0, 0, 0.2]]


def test_notes_give_no_data_and_a_scale(path, load):
    band = "<NoDataValue>7</NoDataValue><Scale>0.5</Scale><Offset>1</Offset>"
    path.with_name(f"{path.name}.aux.xml").write_text(notes(band))
    assert costs(load(path)) == [[2, 0, 3], [5.5, 2.5, 3.5]]


def test_a_mask_beside_a_raster_makes_walls(path, load):
    other = tiff(path.with_name("other.tif"), VALUES)
    with rasterio.Env(GDAL_TIFF_INTERNAL_MASK=False), rasterio.open(other, "r+") as file:
        file.write_mask(VALUES != 7)
    path.with_name("other.tif.msk").rename(f"{path}.msk")
    assert costs(load(path)) == [[2, 0, 4], [9, 3, 5]]


@pytest.mark.parametrize("suffix", [".tfw", ".tifw", ".wld", ".TFW"])
@pytest.mark.parametrize("encoding", ["ascii", "utf-8-sig"])
def test_any_world_file_places_a_tiff(tmp_path, load, suffix, encoding):
    path = tiff(tmp_path / "a.tif", VALUES, None, None)
    path.with_suffix(suffix).write_text("2\n0\n0\n-2\n101\n49\n", encoding)
    assert load(path).frame.transform == (2, 0, 100, 0, -2, 50)


def test_a_prj_file_may_be_in_arcinfos_keywords(path, load):
    path.with_suffix(".prj").write_text(DEGREES)
    grid = load(path)
    # A degree of latitude at 60° on WGS 84.
    assert bf.distance_field(grid, (0, 0))[1, 0] / 9 == pytest.approx(111_412, rel=1e-3)


def test_seconds_of_arc_become_degrees(tmp_path):
    (tmp_path / "a.asc").write_text(ASC)
    (tmp_path / "a.prj").write_text(DEGREES.replace("DD", "DS"))
    with rasterio.open(tmp_path / "a.asc") as theirs:
        assert bf.load_grid(tmp_path / "a.asc").frame.transform == pytest.approx(
            theirs.transform[:6]
        )


@pytest.mark.parametrize(
    ("suffix", "message"), [(".tfw", "six numbers"), (".prj", "no coordinate")]
)
def test_a_damaged_file_beside_a_raster_is_not_passed_over(tmp_path, load, suffix, message):
    path = tiff(tmp_path / "a.tif", VALUES, None, None)
    path.with_suffix(suffix).write_text("2\n0\n")
    with pytest.raises(bf.InvalidInput, match=message):
        load(path)


@pytest.mark.parametrize(
    ("driver", "name"),
    [
        ("HFA", "a.img"),
        ("EHdr", "a.bil"),
        ("ENVI", "a.dat"),
        ("SAGA", "a.sdat"),
        ("RST", "a.rst"),
        ("GPKG", "a.gpkg"),
        ("GSAG", "a.grd"),
        ("RRASTER", "a.grd"),
        ("XYZ", "a.xyz"),
    ],
)
def test_gdals_other_formats_are_read(tmp_path, load, driver, name):
    rasterio.shutil.copy(tiff(tmp_path / "b.tif", VALUES, SQUARE), tmp_path / name, driver)
    grid = load(tmp_path / name)
    assert (costs(grid), grid.frame.transform) == (VALUES.tolist(), pytest.approx(SQUARE[:6]))


def test_netcdf_is_read_from_a_path(tmp_path):
    rasterio.shutil.copy(tiff(tmp_path / "b.tif", VALUES), tmp_path / "a.nc", "netCDF")
    assert costs(bf.load_grid(tmp_path / "a.nc")) == VALUES.tolist()


def test_a_tiff_that_only_control_points_place_is_refused(tmp_path, load):
    points = [GroundControlPoint(*each) for each in [(0, 0, 5, 9), (0, 3, 8, 9), (2, 0, 5, 7)]]
    with pytest.raises(bf.InvalidInput, match=r"control points.*gdalwarp"):
        load(tiff(tmp_path / "a.tif", VALUES, None, gcps=points))


def test_a_file_that_points_to_others_is_refused(tmp_path, load):
    (tmp_path / "a.img").write_text(virtual(tiff(tmp_path / "private.tif", VALUES)))
    with pytest.raises(bf.InvalidInput, match=r"points to other files.*gdal_translate"):
        load(tmp_path / "a.img")


def test_the_drivers_that_follow_links_are_not_used(tmp_path, load):
    private = tiff(tmp_path / "private.tif", VALUES)
    (tmp_path / "a.img").write_text(virtual(private) + "\0")  # which hides it from all but GDAL
    with pytest.raises(bf.InvalidInput, match="nor a raster that can be read"):
        load(tmp_path / "a.img")


@pytest.mark.parametrize("suffix", [".msk", ".aux.xml"])
def test_nor_may_the_files_beside_a_raster_point_to_others(tmp_path, load, suffix):
    private, path = tiff(tmp_path / "private.tif", VALUES), tiff(tmp_path / "a.tif", VALUES)
    link = f'<Metadata domain="OVERVIEWS"><MDI key="OVERVIEW_FILE">{private}</MDI></Metadata>'
    text = virtual(private) if suffix == ".msk" else notes(rest=link)
    (tmp_path / f"a.tif{suffix}").write_text(text)
    with pytest.raises(bf.InvalidInput, match="mask or overviews are not a TIFF"):
        load(path)


@pytest.mark.parametrize(
    ("name", "text", "is_needed"),
    [
        ("a.prj", rasterio.CRS.from_epsg(4326).to_wkt(), False),
        ("a.asc.aux.xml", notes('<Metadata><MDI key="STATISTICS_MEAN">5</MDI></Metadata>'), False),
        ("a.asc.aux.xml", notes("<Scale>2</Scale>"), True),
        ("a.asc.msk", "II*", True),
        ("a.prj", DEGREES, True),
    ],
    ids=["degrees", "statistics", "scale", "mask", "arcinfo"],
)
def test_an_asc_file_needs_the_extra_only_for_what_lies_beside_it(
    tmp_path, monkeypatch, name, text, is_needed
):
    (tmp_path / "a.asc").write_text(ASC)
    (tmp_path / name).write_text(text)
    for module in ("rasterio", "pyproj"):
        monkeypatch.setitem(sys.modules, module, None)
    if is_needed:
        with pytest.raises(bf.InvalidInput, match="extra `gis`"):
            bf.load_grid(tmp_path / "a.asc")
    else:
        assert costs(bf.load_grid(tmp_path / "a.asc")) == VALUES.tolist()
