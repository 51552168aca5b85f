import pickle
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import morpho


class Touch:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_a_champion_survives_saving_bit_for_bit(small_run, tmp_path):
    champion = morpho.load(small_run.champion)
    champion.save(tmp_path / "copy.pkl")
    assert (tmp_path / "copy.pkl").read_bytes() == small_run.champion.read_bytes()
    assert champion.genome == small_run.from_row(small_run.store.child(champion.origin.serial)).genome
    assert champion.settings == small_run.settings


def test_loading_never_runs_code(tmp_path):
    (tmp_path / "trap.pkl").write_bytes(pickle.dumps({"genome": Touch(tmp_path / "ran")}))
    with pytest.raises(morpho.MorphoError, match="refers to code"):
        morpho.load(tmp_path / "trap.pkl")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda plain: plain.update(version=99), "newer morpho"),
        (lambda plain: plain.pop("format"), "not a morpho champion"),
        (lambda plain: plain.pop("genome"), "genome"),
        (lambda plain: plain["genome"]["body"][1]["attachment"].update(parent=1), "follow its parent"),
        (lambda plain: plain["genome"]["body"][1].update(size=(1, float("nan"), 1)), "finite"),
        (lambda plain: plain["genome"]["brain"][1].update(to_motor=()), "number of weights"),
        (lambda plain: plain["settings"].update(steps=-1), "steps"),
        (lambda plain: plain["trajectory"].pop("shape"), "trajectory"),
        (lambda plain: plain["trajectory"]["centre"].update(data=b"short"), "damaged"),
    ],
)
def test_a_spoilt_champion_is_named_as_such(small_run, tmp_path, spoil, message):
    plain = pickle.loads(small_run.champion.read_bytes())
    spoil(plain)
    (tmp_path / "bad.pkl").write_bytes(pickle.dumps(plain))
    with pytest.raises(morpho.MorphoError, match=message):
        morpho.load(tmp_path / "bad.pkl")


@given(place=st.integers(0, 2000), byte=st.integers(0, 255))
def test_damage_never_gives_a_traceback(small_run, tmp_path_factory, place, byte):
    path, content = tmp_path_factory.getbasetemp() / "damaged.pkl", small_run.champion.read_bytes()
    path.write_bytes(content[:place])
    with pytest.raises(morpho.MorphoError):
        morpho.load(path)
    path.write_bytes(content[:place] + bytes([byte]) + content[place + 1 :])
    with suppress(morpho.MorphoError):
        morpho.load(path)
