"""The cache of compiled code survives damaged files and folders that cannot be written."""

import pytest

from fairgame.engine import cache, linking


@pytest.mark.parametrize("damage", [lambda data: data[:-9], lambda data: b"", lambda data: data[:-1] + b"?"])
def test_a_damaged_cache_file_is_made_again(damage, tmp_path, monkeypatch):
    monkeypatch.setenv("FAIRGAME_CACHE", str(tmp_path))
    old, new = linking.Code(b"old bits", b"old code", False), linking.Code(b"new bits", b"new code", True)
    assert [cache.cached("key", lambda: old), cache.cached("key", lambda: new)] == [old, old]
    (file,) = tmp_path.iterdir()
    file.write_bytes(damage(file.read_bytes()))
    assert cache.cached("key", lambda: new) == cache.load_cached("key") == new


def test_a_cache_that_cannot_be_written_costs_only_time(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("FAIRGAME_CACHE", str(tmp_path / "file" / "cache"))
    code = linking.Code(b"bits", b"code", False)
    for temporary, kept in ((tmp_path, code), (tmp_path / "file", None)):
        monkeypatch.setattr("tempfile.tempdir", str(temporary))
        assert cache.cached("key", lambda: code) == code
        assert cache.load_cached("key") == kept
