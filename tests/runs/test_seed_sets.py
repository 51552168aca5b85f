import pytest

import morpho
from tests.helpers import SMALL

SHARED = {name: value for name, value in SMALL.items() if name != "seed"}


def interrupt(run, totals):
    raise KeyboardInterrupt


def test_resume_finishes_seeds_that_had_not_begun_or_been_extended(small_run, tmp_path):
    with pytest.raises(KeyboardInterrupt):
        morpho.evolve_seeds([3, 2], out=tmp_path, watch=interrupt, **SHARED)
    with pytest.raises(KeyboardInterrupt):
        morpho.resume_seeds(tmp_path, generations=15, watch=interrupt)
    with pytest.raises(morpho.MorphoError, match="only be made longer"):
        morpho.resume_seeds(tmp_path, generations=14)
    runs = morpho.resume_seeds(tmp_path, workers=2)
    assert [(run.settings.seed, run.totals.generation) for run in runs] == [(2, 15), (3, 15)]
    assert runs[1].children()[:39] == small_run.children()


def test_a_seed_that_fails_holds_up_no_other(tmp_path):
    with pytest.raises(KeyboardInterrupt):
        morpho.evolve_seeds([1, 2], out=tmp_path, watch=interrupt, **SHARED)
    (tmp_path / "seed-1/run.sqlite").write_bytes(b"junk" * 100)
    with pytest.raises(morpho.MorphoError, match=r"1 of 2 seeds .* damaged"):
        morpho.resume_seeds(tmp_path)
    assert morpho.Run(tmp_path / "seed-2").is_finished
    with pytest.raises(morpho.MorphoError, match="several seeds"):
        morpho.load(tmp_path)


@pytest.mark.parametrize("seeds", ["20", 3, [], [-1], [1.5]])
def test_bad_seeds_are_refused(seeds, tmp_path):
    with pytest.raises(morpho.MorphoError, match="seed"):
        morpho.evolve_seeds(seeds, out=tmp_path / "runs")
    assert not list(tmp_path.iterdir())


def test_one_run_is_not_taken_for_several(small_run):
    with pytest.raises(morpho.MorphoError, match="several seeds"):
        morpho.resume_seeds(small_run)
