"""How often the algorithm is asked, and what becomes of wrong guesses."""

from collections import Counter

from morpho.evolution.candidate import Candidate
from morpho.evolution.lookahead import Lookahead
from tests.evolution.toy import Toy, set_up, tried
from tests.in_process import Inline

PROBLEM = set_up(Toy(pause=0))


class Asker:
    """Gives candidates that change only when the test changes `episodes`."""

    def __init__(self):
        self.asked, self.episodes = Counter(), 1

    def __call__(self, serial):
        self.asked[serial] += 1
        return Candidate(serial, 0, range(self.episodes))


def take_with_doubts(lookahead, serials):
    for serial in serials:
        lookahead.doubt()
        candidate, outcome = lookahead.take(serial)
        assert outcome == tried(PROBLEM, candidate)
    return candidate


def test_wrong_guesses_are_replaced_and_counted_as_waste_once():
    lookahead = Lookahead(ask := Asker(), Inline(PROBLEM))
    take_with_doubts(lookahead, range(30))
    assert lookahead.collect_waste() == 0

    ask.episodes = 2
    assert take_with_doubts(lookahead, [30]).starts == range(2)
    wrong = [Candidate(serial, 0, range(1)) for serial in (30, 31, 32)]
    assert lookahead.collect_waste() == sum(tried(PROBLEM, each).score.steps for each in wrong)
    assert lookahead.collect_waste() == 0


class WithLanes(Inline):
    workers, lanes, batch, size = 1, 8, 64, 64


def test_with_lanes_it_guesses_far_ahead_only_while_its_guesses_hold():
    lookahead = Lookahead(ask := Asker(), WithLanes(PROBLEM))
    take_with_doubts(lookahead, range(400))
    assert max(ask.asked) > 400 + 150

    for serial in range(400, 1000):
        ask.episodes = 1 + serial // 10 % 2
        take_with_doubts(lookahead, [serial])
    assert max(ask.asked) < 1000 + 16


def test_an_algorithm_that_never_revises_is_asked_once_for_each_candidate():
    take_with_doubts(Lookahead(ask := Asker(), Inline(PROBLEM), revises=False), range(30))
    assert set(ask.asked.values()) == {1}
