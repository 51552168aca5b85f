"""Evaluating candidates before their turn, so that no core waits."""

import math
from collections import deque
from collections.abc import Callable

from morpho.evolution.candidate import Candidate, Outcome, try_candidates
from morpho.parallel.dispatch import Share
from morpho.parallel.job import Job
from morpho.support.errors import MorphoError

# Enough that the others have work while one worker is on a slow robot. Workers take the earliest
# candidate first, so the far end is seldom started, and costs nothing to throw away.
_CANDIDATES_PER_WORKER = 4
# Checking the guesses takes as long as there are guesses, so with many it waits for this share to be taken.
_SHARE_BETWEEN_REVISIONS = 1 / 8
# An engine with lanes starts whole batches, so there the reach shrinks until about this share is wasted.
_WASTE_FOR_EACH_TAKEN = 0.3
_GROWTH = 1.02  # of the reach, for each outcome that is taken

_Guess = tuple[Candidate, Job[Outcome]]


class Lookahead:
    """Hands over outcomes in serial order, just as if each candidate had waited for the last to be told."""

    def __init__(self, ask: Callable[[int], Candidate | None], pool: Share, revises: bool = True) -> None:
        self._ask = ask
        self._revises = revises
        self._pool = pool
        self._guesses: deque[_Guess] = deque()
        self._wasted: list[Job[Outcome]] = []  # wrong guesses that a worker had started
        self._is_stale, self._revised_at = False, 0
        self._takes_until_top_up = 0
        self._reach = 0.0 if revises else math.inf  # how many candidates ahead it guesses

    def take(self, serial: int) -> tuple[Candidate, Outcome]:
        """Wait for the candidate numbered `serial`, which must follow the last one taken."""
        guesses = self._guesses
        is_due = self._is_stale and serial >= self._revised_at + _SHARE_BETWEEN_REVISIONS * len(guesses)
        if self._revises and (is_due or (guesses and guesses[0][0] != self._ask(serial))):
            self._revise(serial)
        if not self.is_amid_a_batch:
            self.top_up(serial)
        if not guesses:
            raise MorphoError(
                f"the algorithm gave no candidate {serial} when its turn came; `ask` may return None only "
                "while earlier candidates are untold"
            )
        self._takes_until_top_up -= 1
        self._reach *= _GROWTH
        candidate, job = guesses.popleft()
        return candidate, job.result()

    @property
    def is_amid_a_batch(self) -> bool:
        """Whether the next outcome is ready, and less than a batch has been taken since the last top-up."""
        return self._takes_until_top_up > 0 and bool(self._guesses) and self._guesses[0][1].is_done

    def top_up(self, serial: int) -> None:
        """Guess as far ahead of the next candidate, which is numbered `serial`, as the workers need."""
        pool, most = self._pool, _CANDIDATES_PER_WORKER * self._pool.size
        least = pool.workers * pool.lanes if pool.lanes > 1 else most
        self._reach = min(max(self._reach, least), most)
        end = serial + int(self._reach)
        self._guesses += self._submit(self._ask_for(range(serial + len(self._guesses), end)))
        self._takes_until_top_up = self._pool.batch

    def doubt(self) -> None:
        """Note that the algorithm has changed, so that some guesses may be wrong."""
        self._is_stale = True

    def abandon(self, spared: int = 0) -> None:
        """Discard every guess but the first `spared`."""
        while len(self._guesses) > spared:
            self._discard(self._guesses.pop())

    def collect_waste(self) -> int:
        """Return the steps spent on discarded guesses since the last call."""
        steps, jobs, self._wasted = 0, self._wasted, []
        for job in jobs:
            if not job.is_done:
                self._wasted.append(job)
            elif not job.fault:
                steps += job.result().score.steps
        return steps

    def _revise(self, serial: int) -> None:
        """Ask for every guess again, and replace those that have changed."""
        guesses = self._guesses
        candidates = self._ask_for(range(serial, serial + len(guesses)))
        self._is_stale, self._revised_at = False, serial
        self.abandon(spared=len(candidates))
        wrong = [new for new, (old, _) in zip(candidates, guesses, strict=True) if new != old]
        for candidate in wrong:
            self._discard(guesses[candidate.serial - serial])
        for guess in self._submit(wrong):
            guesses[guess[0].serial - serial] = guess

    def _ask_for(self, serials: range) -> list[Candidate]:
        """Return the candidates with these numbers, up to the first that the algorithm cannot give yet."""
        candidates = []
        for serial in serials:
            if (candidate := self._ask(serial)) is None:
                break
            candidates.append(candidate)
        return candidates

    def _submit(self, candidates: list[Candidate]) -> list[_Guess]:
        jobs = self._pool.submit_items(try_candidates, candidates, [each.serial for each in candidates])
        return list(zip(candidates, jobs, strict=True))

    def _discard(self, guess: _Guess) -> None:
        if not (job := guess[1]).cancel():
            self._wasted.append(job)
            self._reach /= _GROWTH ** (1 / _WASTE_FOR_EACH_TAKEN)
