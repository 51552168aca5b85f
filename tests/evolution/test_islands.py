"""How `islands` shares out a run, and that luck wins nothing in it."""

from collections import Counter
from itertools import count
from statistics import fmean

import numpy as np
import pytest

from morpho.evolution.fitness import Score
from morpho.evolution.plan import Plan
from morpho.evolution.problem import Problem
from morpho.support.errors import MorphoError
from tests.evolution.toy import set_up, started, tried


class Noisy(Problem):
    """A genome is its true worth and its number of mutations. Each start adds noise of its own."""

    is_immutable, steps_per_episode = True, 10

    def __init__(self, step=0.3, noise=0.3):
        self.step, self.noise = step, noise

    def create(self, rng):
        return rng.normal(), 0

    def mutate(self, genome, rng, progress):
        return genome[0] + self.step * rng.normal(), genome[1] + 1

    def evaluate(self, genome, starts, fitness_to_beat):
        luck = np.random.default_rng([starts.start, abs(hash(genome))]).normal()
        return Score(genome[0] + self.noise * luck, 10)


def search(problem=None, founder=None, **settings):
    """Return the algorithm at the end of a run, and each of its candidates with its outcome."""
    problem = set_up(problem or Noisy(), founder, **{"algorithm": "islands", "population": 16} | settings)
    algorithm, plan, told, steps, asked = started(problem), Plan.of(problem), [], 0, {}
    for serial in count():
        if not plan.allows(serial, steps):
            break
        if serial % 16 == 0:
            for ahead in range(serial, serial + 100):
                asked[ahead] = asked.get(ahead) or algorithm.ask(ahead, 0)
        candidate = algorithm.ask(serial, plan.progress(serial, steps))
        assert asked.get(serial) in (None, candidate), "a guess was wrong"
        told.append((candidate, outcome := tried(problem, candidate)))
        algorithm.tell(candidate, outcome)
        steps += outcome.score.steps
    return algorithm, told


@pytest.mark.parametrize(
    "length",
    [
        {"generations": 8},
        {"generations": 25},
        {"generations": 160},
        {"budget": 2000},
        {"budget": 9000, "population": 4},
        {"budget": 30_000, "population": 128},
        {"budget": 10_000, "least_islands": 64, "most_islands": 64},
    ],
    ids=str,
)
def test_a_run_of_any_length_mostly_breeds_and_ends_in_heats(length):
    algorithm, told = search(**length)
    kinds = Counter(outcome.mutation for _, outcome in told)
    assert kinds["mutate"] > 0.7 * len(told)
    assert told[-1][1].mutation == "rescore"
    assert algorithm.best() in [candidate.parent for candidate, _ in told if candidate.recipe == "repeat"]
    assert algorithm.best().genome[1] >= 3


def test_the_islands_dwindle_from_the_most_to_the_least():
    _, told = search(generations=199, most_islands=12, least_islands=2)
    broods = [candidate.lineage for candidate, outcome in told[::16] if outcome.mutation == "mutate"]
    assert (len(set(broods[:12])), len(set(broods[-50:]))) == (12, 2)


def test_children_get_twice_the_episodes_in_a_long_run():
    _, told = search(generations=300, population=2, episodes=3)
    episodes = {each.serial // 2: len(each.starts) for each, outcome in told if outcome.mutation == "mutate"}
    assert (episodes[249], episodes[250]) == (3, 6)


def test_a_lucky_parent_is_replaced_though_no_child_ever_matches_its_score():
    class OneStrokeOfLuck(Noisy):
        def evaluate(self, genome, starts, fitness_to_beat):
            return Score(1000.0, 10) if starts.start == 0 else super().evaluate(genome, starts, None)

    algorithm, told = search(OneStrokeOfLuck(), generations=60)
    assert told[0][1].score.fitness == 1000
    assert (
        max(
            each.serial
            for each, _ in told
            if each.recipe == "vary" and each.parent and each.parent.serial == 0
        )
        < 400
    )
    assert algorithm.best().fitness < 1000


def test_the_heats_choose_a_truly_better_champion_than_the_best_score_does():
    chosen, luckiest = [], []
    for seed in range(8):
        algorithm, told = search(Noisy(step=0.2, noise=2), generations=50, seed=seed, population=32)
        chosen.append(algorithm.best().genome[0])
        born = [outcome for _, outcome in told if outcome.genome and outcome.mutation != "rescore"]
        luckiest.append(max(born, key=lambda outcome: outcome.score.fitness).genome[0])
    assert fmean(chosen) > fmean(luckiest) + 0.2


@pytest.mark.parametrize(("name", "first", "longer"), [("generations", 12, 60), ("budget", 2000, 10_000)])
def test_an_extension_keeps_the_past_breeds_again_and_gains_islands(name, first, longer):
    _, short = search(**{name: first})
    _, extended = search(**{name: longer, "earlier_lengths": (first,)})
    assert extended[: len(short)] == short
    bred = [candidate for candidate, outcome in extended[len(short) :] if outcome.mutation == "mutate"]
    assert len(bred) > 0.8 * (len(extended) - len(short))
    assert len({candidate.lineage for candidate in bred}) == 3


def test_a_founder_is_scored_from_many_starts():
    _, told = search(founder=(0.0, 0), generations=5)
    assert len({candidate.starts for candidate, outcome in told if outcome.mutation == "founder"}) == 16


def test_fewer_islands_at_first_than_at_the_end_are_refused():
    with pytest.raises(MorphoError, match="least_islands is more than most_islands"):
        search(least_islands=40)
