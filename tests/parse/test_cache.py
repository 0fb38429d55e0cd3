"""Lark's cache is a pickle, so a stranger must not be able to supply it."""

import os
import pickle

import pytest
from support import SAMPLES

from asmview import trust

pytestmark = pytest.mark.skipif(not hasattr(os, "getuid"), reason="needs POSIX's owners and modes")


class Trap:
    def __init__(self, folder):
        self.folder = folder

    def __reduce__(self):
        return os.mkdir, (str(self.folder),)


@pytest.mark.parametrize(
    ("opened", "is_loaded"), [(None, True), (".", False), ("asmview", False), ("asmview/log.lalr", False)]
)
def test_a_cache_that_others_can_write_to_is_not_loaded(asmview, tmp_path, opened, is_loaded):
    cache = tmp_path / "Library" / "Caches"
    cache.parent.mkdir(mode=0o700)
    cache.mkdir(mode=0o700)
    (cache / "asmview").mkdir(mode=0o700)
    (cache / "asmview/log.lalr").touch(mode=0o600)
    (cache / "asmview/log.lalr").write_bytes(b"hash\n" + pickle.dumps(Trap(tmp_path / "sprung")))
    if opened:
        (cache / opened).chmod(0o777)

    done = asmview("show", SAMPLES / "hotspot.txt", XDG_CACHE_HOME=str(cache), HOME=str(tmp_path))

    assert (done.returncode, (tmp_path / "sprung").exists()) == (0, is_loaded)


def test_another_user_s_folder_is_not_private(tmp_path, monkeypatch):
    assert trust.is_private(tmp_path / "new")

    monkeypatch.setattr(os, "getuid", lambda: tmp_path.stat().st_uid + 1)
    monkeypatch.setattr(trust, "_ROOT", -1)

    assert not trust.is_private(tmp_path / "new")
