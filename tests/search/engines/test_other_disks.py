"""Folders on sticks and network disks, whose habits and faults are injected."""

import errno
import os
import stat
from pathlib import Path

import pytest

import brushfire as bf
from brushfire.runtime.files import whole_file

RING = bf.Problem(0, lambda n: [(n + 1) % 12, 2 * n % 12])


def failing(code):
    def fail(*_, **__):
        raise OSError(code, os.strerror(code))

    return fail


def stop_early(folder):
    with pytest.raises(bf.LimitReached):
        bf.explore(RING, workdir=folder, engine="python", max_states=5)


def resumes(folder):
    return bf.explore(RING, workdir=folder, engine="python") == bf.explore(RING)


def test_what_systems_leave_in_a_folder_is_ignored_and_kept(tmp_path):
    stop_early(tmp_path)
    litter = [f"._{path.name}" for path in tmp_path.iterdir()]
    litter += [".DS_Store", "Thumbs.db", "Desktop.ini", ".nfs00000000a1B2", ".smbdeleteAAA1f4.4"]
    for name in litter:
        (tmp_path / name).write_bytes(b"\0\5\26\7")
    for name in (".Trashes", ".fseventsd", "System Volume Information", "$RECYCLE.BIN", "@eaDir"):
        (tmp_path / name).mkdir()
    assert resumes(tmp_path)
    assert all((tmp_path / name).exists() for name in litter)


@pytest.mark.parametrize("code", [errno.EINVAL, errno.EACCES, errno.EIO])
def test_a_folder_need_not_be_able_to_sync(code, tmp_path, monkeypatch):
    def fsync(descriptor):
        if stat.S_ISDIR(os.fstat(descriptor).st_mode):
            failing(code)()

    monkeypatch.setattr(os, "fsync", fsync)
    stop_early(tmp_path)
    assert resumes(tmp_path)


def test_a_disk_need_have_neither_modes_nor_syncing(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "fsync", failing(errno.ENOTSUP))
    monkeypatch.setattr(Path, "chmod", failing(errno.EPERM))
    stop_early(tmp_path)
    assert resumes(tmp_path)


def test_a_file_that_did_not_reach_the_disk_replaces_nothing(tmp_path, monkeypatch):
    (path := tmp_path / "map").write_bytes(b"old")
    monkeypatch.setattr(os, "fsync", failing(errno.EIO))
    with pytest.raises(bf.InvalidInput, match="cannot write"), whole_file(path) as file:
        file.write(b"new")
    assert path.read_bytes() == b"old"


@pytest.mark.skipif(os.name != "posix", reason="other systems have no such modes")
def test_a_private_file_stays_private_where_chmod_fails(tmp_path, monkeypatch):
    (path := tmp_path / "map").touch(0o600)
    monkeypatch.setattr(Path, "chmod", failing(errno.EPERM))
    with whole_file(path) as file:
        file.write(b"new")
    assert (path.read_bytes(), stat.S_IMODE(path.stat().st_mode)) == (b"new", 0o600)


@pytest.mark.parametrize("code", [errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP])
def test_a_disk_without_locks_says_so(code, tmp_path, monkeypatch):
    stop_early(tmp_path)
    with monkeypatch.context() as patch:
        patch.setattr(pytest.importorskip("fcntl"), "flock", failing(code))
        with pytest.raises(bf.InvalidInput, match=r"does not support locks.*another disk"):
            bf.explore(RING, workdir=tmp_path)
    assert resumes(tmp_path)
