import os
import sqlite3
from contextlib import closing
from pathlib import PurePosixPath, PureWindowsPath

import pytest

from morpho.runs.store import Store, sqlite_uri
from morpho.support.errors import MorphoError


@pytest.mark.parametrize(
    ("path", "uri"),
    [
        (PureWindowsPath(r"\\lab\share\my runs\run.sqlite"), "file:////lab/share/my%20runs/run.sqlite"),
        (PureWindowsPath(r"C:\runs\#1\run.sqlite"), "file:///C:/runs/%231/run.sqlite"),
        (PurePosixPath("/runs/50%?/run.sqlite"), "file:///runs/50%25%3F/run.sqlite"),
    ],
)
def test_a_store_s_uri_has_no_authority(path, uri):
    assert sqlite_uri(path) == f"{uri}?mode=rw"


@pytest.mark.skipif(os.name == "nt", reason="only POSIX takes //folder for /folder")
def test_sqlite_opens_the_uri_of_a_network_path(tmp_path):
    store = Store.create(tmp_path / "share" / "run.sqlite", {}, {})
    with closing(sqlite3.connect(sqlite_uri(PureWindowsPath(f"/{store.path}")), uri=True)) as database:
        assert database.execute("SELECT count(*) FROM children").fetchone() == (0,)


@pytest.mark.parametrize("name", ["a b", "a#b", "a?mode=ro", "100%25", "é 跑", "a&b=c;d", "a:b"])
def test_odd_characters_in_a_path_are_only_characters(name, tmp_path):
    store = Store.create(tmp_path / name / "run.sqlite", {}, {})
    store.replace_settings({"seed": 1})
    assert store.get("settings") == {"seed": 1}
    store.path.unlink()
    with pytest.raises(MorphoError, match="cannot use"):
        store.totals()
    assert [path.name for path in tmp_path.rglob("*")] == [name]
