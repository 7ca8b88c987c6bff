import gc

import pytest

from brushfire.runtime import memory
from brushfire.runtime.errors import InvalidInput
from brushfire.runtime.files import whole_file


@pytest.mark.parametrize(
    ("size", "count"),
    [("500MB", 500_000_000), (" 2 gib ", 2**31), ("64k", 64_000), ("12", 12), (2e9, 2 * 10**9)],
)
def test_sizes_are_read_as_people_write_them(size, count):
    assert memory.parse_size(size) == count


@pytest.mark.parametrize("size", ["", "0GB", "-1MB", "2 giraffes", 0, 1.5, True, float("inf")])
def test_a_bad_size_is_refused(size):
    with pytest.raises(InvalidInput, match="memory must be"):
        memory.parse_size(size)


@pytest.mark.parametrize(
    ("membership", "folder", "limit_file", "held"),
    [
        ("0::/jobs/mine", "jobs", "memory.max", "anon"),
        ("4:cpu,memory:/jobs", "memory", "memory.limit_in_bytes", "rss"),
    ],
)
def test_a_containers_limit_caps_what_is_available(
    membership, folder, limit_file, held, tmp_path, monkeypatch
):
    (tmp_path / "own").write_text(f"{membership}\n")
    (tmp_path / folder).mkdir()
    (tmp_path / folder / limit_file).write_text("5000\n")
    (tmp_path / folder / "memory.stat").write_text(f"file 3000\n{held} 1000\n")
    monkeypatch.setattr(memory, "_CGROUP_ROOT", tmp_path)
    monkeypatch.setattr(memory, "_OWN_CGROUPS", tmp_path / "own")
    assert memory.available() == 4000


def test_a_file_is_written_whole_or_not_at_all(tmp_path):
    def write(data, ending):
        with whole_file(tmp_path / "out") as file:
            file.write(data)
            return 1 / ending

    write(b"old", 1)
    with pytest.raises(ZeroDivisionError):
        write(b"new", 0)
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"out": b"old"}
    with pytest.raises(InvalidInput, match="cannot write"), whole_file(tmp_path / "no" / "out"):
        pass


@pytest.mark.parametrize("is_collecting", [True, False])
def test_loading_code_leaves_the_collector_as_the_user_set_it(is_collecting):
    (gc.enable if is_collecting else gc.disable)()
    gc.freeze()
    try:
        with memory.CodeMemory():
            assert not gc.isenabled()
            made = [[] for _ in range(50_000)]
        assert (gc.isenabled(), gc.get_freeze_count() > 1000) == (is_collecting, True)
        del made
    finally:
        gc.unfreeze()
        gc.enable()
