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


def test_guesses_that_keep_proving_right_are_checked_only_at_their_turn_until_one_is_wrong():
    lookahead = Lookahead(ask := Asker(), Inline(PROBLEM))
    take_with_doubts(lookahead, range(300))
    assert (ask.asked[10] > 2, ask.asked[290]) == (True, 2)
    assert lookahead.collect_waste() == 0

    ask.episodes = 2
    assert take_with_doubts(lookahead, [300]).starts == range(2)
    take_with_doubts(lookahead, range(301, 320))
    assert ask.asked[310] > 2
    wrong = [Candidate(serial, 0, range(1)) for serial in (300, 301, 302)]
    assert lookahead.collect_waste() == sum(tried(PROBLEM, each).score.steps for each in wrong)
    assert lookahead.collect_waste() == 0
