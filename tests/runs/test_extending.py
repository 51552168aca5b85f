"""Extending a run that has a budget."""

import shutil

import pytest

import morpho
from morpho.evolution.descriptors import CellAxis
from morpho.settings.lookup import class_named
from tests.helpers import ALGORITHMS, cli

EXTENSIBLE = [name for name in ALGORITHMS if not class_named(morpho.Algorithm, name).needs_budget]


class Drift(morpho.Problem):
    """Each mutation is named after the progress that it was given, so a row shows it."""

    steps_per_episode = 10**7  # which makes budgets greater than any number of generations
    cell_axes = (CellAxis("side", "Side", None),)

    def create(self, rng):
        return rng.normal(size=2).tolist()

    def mutate(self, genome, rng, progress):
        return morpho.Mutant((genome + rng.normal(size=2)).tolist(), f"at {progress}")

    def crossover(self, genome, mate, rng):
        return [genome[0], mate[1]]

    def vector(self, genome):
        return genome

    def with_vector(self, genome, vector):
        return list(map(float, vector))

    def cell(self, genome):
        return (int(genome[1] > 0),)

    def evaluate(self, genome, starts, fitness_to_beat):
        return morpho.Score(genome[0], self.steps_per_episode * len(starts))


DRIFT = {"problem": Drift, "population": 4}
SHORT, LONG = 55 * Drift.steps_per_episode + 1, 95 * Drift.steps_per_episode


def interrupt_past(steps):
    def watch(run, totals):
        if totals.steps > steps:
            raise KeyboardInterrupt

    return watch


@pytest.mark.usefixtures("frequent_checkpoints")
@pytest.mark.parametrize("algorithm", EXTENSIBLE)
def test_an_extension_keeps_the_old_children_and_survives_an_interruption(algorithm, tmp_path):
    run = morpho.evolve(out=tmp_path / "whole", seed=1, algorithm=algorithm, budget=SHORT, **DRIFT)
    rows, broken = run.children(), shutil.copytree(run, tmp_path / "broken")
    genomes = run.history(descriptors=tuple).body_1.tolist()

    whole = morpho.resume(run, budget=LONG)
    assert whole.children()[: len(rows)] == rows != whole.children()
    assert whole.history(descriptors=tuple).body_1.tolist()[: len(rows)] == genomes
    assert whole.is_finished and whole.totals.steps <= LONG

    with pytest.raises(KeyboardInterrupt):
        morpho.resume(broken, budget=LONG, watch=interrupt_past(sum(row.steps for row in rows)))
    assert morpho.resume(broken).children() == whole.children()
    assert (broken / "champion.pkl").read_bytes() == whole.champion.read_bytes()


@pytest.mark.usefixtures("frequent_checkpoints")
def test_seeds_that_are_extended_midway_equal_those_extended_at_the_end(tmp_path):
    alone = morpho.resume(morpho.evolve(out=tmp_path / "alone", seed=2, budget=SHORT, **DRIFT), budget=LONG)
    with pytest.raises(KeyboardInterrupt):
        morpho.evolve_seeds([1, 2], out=tmp_path / "seeds", budget=SHORT, watch=interrupt_past(0), **DRIFT)
    with pytest.raises(KeyboardInterrupt):
        morpho.resume_seeds(tmp_path / "seeds", budget=LONG, watch=interrupt_past(SHORT))
    with pytest.raises(morpho.MorphoError, match=f"above {LONG}"):
        morpho.resume_seeds(tmp_path / "seeds", budget=LONG - 1)
    assert morpho.resume_seeds(tmp_path / "seeds")[1].children() == alone.children()


@pytest.mark.parametrize(
    ("settings", "flags", "message"),
    [
        ({"budget": SHORT}, "--generations 90", "extend it with --budget, and leave --generations out"),
        ({"budget": SHORT}, f"--generations 90 --budget {LONG}", "leave --generations out"),
        ({"budget": SHORT}, "--budget 1_000", f"only be made longer, so give the new total, above {SHORT}"),
        ({"generations": 2}, f"--budget {LONG}", "extend it with --generations, and leave --budget out"),
        ({"algorithm": "halving", "budget": SHORT}, f"--budget {LONG}", "can be extended: afpo, "),
    ],
)
def test_a_length_that_a_run_cannot_take_is_refused(settings, flags, message, tmp_path):
    run = morpho.evolve(out=tmp_path, seed=1, **DRIFT, **settings)
    result = cli("resume", run.folder, *flags.split())
    [line] = result.stderr.splitlines()
    assert result.returncode == 1 and message in line
    assert morpho.Run(tmp_path).settings == run.settings
