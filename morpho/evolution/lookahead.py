"""Evaluating candidates before their turn, so that no core waits."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from typing import NamedTuple

from morpho.evolution.candidate import Candidate, Outcome, try_candidates
from morpho.parallel.dispatch import Share
from morpho.support.errors import MorphoError

# Enough that the others have work while one worker is on a slow robot. Workers take the earliest
# candidate first, so the far end is seldom started, and costs nothing to throw away.
_CANDIDATES_PER_WORKER = 4
# Checking the guesses takes as long as there are guesses, so with many it waits for this share to be taken.
_SHARE_BETWEEN_REVISIONS = 1 / 8


class _Guess(NamedTuple):
    candidate: Candidate
    future: Future[Outcome]


class Lookahead:
    """Hands over outcomes in serial order, just as if each candidate had waited for the last to be told."""

    def __init__(self, ask: Callable[[int], Candidate | None], pool: Share) -> None:
        self._ask = ask
        self._pool = pool
        self._guesses: deque[_Guess] = deque()
        self._waste: deque[int] = deque()  # filled from the pool's threads
        self._is_stale, self._revised_at = False, 0

    def take(self, serial: int) -> tuple[Candidate, Outcome]:
        """Wait for the candidate numbered `serial`, which must follow the last one taken."""
        is_due = self._is_stale and serial >= self._revised_at + _SHARE_BETWEEN_REVISIONS * len(self._guesses)
        if is_due or (self._guesses and self._guesses[0].candidate != self._ask(serial)):
            self._is_stale, self._revised_at = False, serial
            self._revise()
        for ahead in range(serial + len(self._guesses), serial + _CANDIDATES_PER_WORKER * self._pool.size):
            candidate = self._ask(ahead)
            if candidate is None:
                break
            self._guesses.append(self._submit(candidate))
        if not self._guesses:
            raise MorphoError(
                f"the algorithm gave no candidate {serial} when its turn came; `ask` may return None only "
                "while earlier candidates are untold"
            )
        candidate, future = self._guesses.popleft()
        return candidate, future.result()

    def doubt(self) -> None:
        """Note that the algorithm has changed, so that some guesses may be wrong."""
        self._is_stale = True

    def _revise(self) -> None:
        guesses, self._guesses = self._guesses, deque()
        while guesses and (candidate := self._ask(guesses[0].candidate.serial)):
            guess = guesses.popleft()
            if candidate != guess.candidate:
                self._discard(guess)
                guess = self._submit(candidate)
            self._guesses.append(guess)
        for guess in guesses:
            self._discard(guess)

    def abandon(self) -> None:
        """Discard every guess."""
        while self._guesses:
            self._discard(self._guesses.pop())

    def collect_waste(self) -> int:
        """Return the steps spent on discarded guesses since the last call."""
        return sum(self._waste.popleft() for _ in range(len(self._waste)))

    def _submit(self, candidate: Candidate) -> _Guess:
        return _Guess(candidate, self._pool.submit_item(try_candidates, candidate, priority=candidate.serial))

    def _discard(self, guess: _Guess) -> None:
        if not guess.future.cancel():
            guess.future.add_done_callback(self._count_waste)

    def _count_waste(self, future: Future[Outcome]) -> None:
        if not future.exception():
            self._waste.append(future.result().score.steps)
