"""Islands that take turns to breed, in which no lucky score survives.

A generation is one island's brood. Each child is scored from a fresh start, and the best few replace the
parents, whose own scores count for nothing. The weaker islands die out as the run goes on, and then the last
few are resettled from the best whenever they fall behind. The run ends with heats, in which the last parents
are scored again and again to choose the champion.

An island changes only at the end of its own turn, so the workers can run a brood from each without guessing.
"""

import math
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import cycle
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import Field

from morpho.evolution.algorithm import Algorithm, Finder
from morpho.evolution.algorithms._shared import ScoutingSettings
from morpho.evolution.candidate import Candidate, Individual, Outcome
from morpho.evolution.fitness import cost, mean_fitness
from morpho.settings.plugin import Unread
from morpho.support.errors import MorphoError

_GENERATIONS_FOR_AN_ISLAND = 10
_NARROWING_ENDS = 0.6  # as a share of the run
_SHARE_OF_HEATS = 0.02
_FEW_HEATS = 5  # a run has so many if they are no more than a tenth of it
_TURNS_BEFORE_RESETTLING = 3
_LEADERS_IN_A_HEAT = 4
# By then gains are small beside luck, and with too few episodes a good line drifts downhill.
_GENERATIONS_BEFORE_EPISODES_DOUBLE = 250


@dataclass(frozen=True)
class _Island:
    lineage: int = 0
    parents: tuple[Individual, ...] = ()  # without any, its brood is random genomes
    entrants: tuple[Individual, ...] = ()  # with any, its brood is a heat among them
    progress: float = 0.0  # of the run, as its next brood's mutations read it
    bar: float | None = None  # the fitness that a child must beat to be wanted
    standing: float | None = None  # a running mean of the costs of its best children
    turns: int = 0  # since it was settled

    @cached_property
    def rival(self) -> Individual | None:
        """The bar, as a candidate's rival."""
        return None if self.bar is None else Individual(None, self.lineage, None, self.bar)


class _Tally(NamedTuple):
    """A finalist's heats so far. Tallies sort with the best first."""

    share_diverged: float = 0.0
    mean_cost: float = 0.0  # of the episodes that did not
    scorings: int = 0
    divergences: int = 0

    def plus(self, cost: float | None) -> "_Tally":
        """Return the tally after one more scoring, whose cost is None if it diverged."""
        scorings, divergences, mean = self.scorings + 1, self.divergences + (cost is None), self.mean_cost
        if cost is not None:
            share = 1 / (scorings - divergences)
            mean = (1 - share) * mean + share * cost
        return _Tally(divergences / scorings, mean, scorings, divergences)


@dataclass
class _Standing:
    islands: deque[_Island]  # in the order of their turns
    generation: int = 0  # that of the first of them
    steps: int = 0
    heirs: list[Individual] = field(default_factory=list)  # of this brood so far, the best first
    fitnesses: list[float] = field(default_factory=list)  # of this brood so far
    record: Individual | None = None  # the holder of the best single score
    tallies: dict[Individual, _Tally] = field(default_factory=dict)
    is_noisy: bool = False  # whether a heat has given a genome another score


def _affordable(islands: int, generations: float) -> int:
    """Return so many islands, or fewer if a run is too short for each to get anywhere."""
    return max(min(islands, int(generations / _GENERATIONS_FOR_AN_ISLAND)), 1)


class Islands(Algorithm):
    """Breeds on many islands at first, and on a few at the end. Its broods suit an engine that batches."""

    class Settings(ScoutingSettings):
        """The algorithm `islands`"""

        most_islands: int = Field(32, ge=1, le=10_000, description="Islands at first. A short run has fewer.")
        least_islands: int = Field(
            3, ge=1, le=10_000, description="Islands at the end, if the run has 10 generations for each."
        )
        parent_share: float = Field(
            0.19, gt=0, le=1, description="Share of a brood that become the island's parents."
        )

    preset = Path(__file__).with_suffix(".toml")
    rescores = True
    revises = False
    note_on_keeping = "A child is kept if it is among the best of its brood so far."

    @property
    def most_episodes(self) -> int:
        return 2 * int(self.settings.episodes)

    def check(self) -> None:
        super().check()
        if self.settings.least_islands > self.settings.most_islands:
            raise MorphoError("least_islands is more than most_islands; lower the one or raise the other")

    def unread(self, genome: Any) -> Iterable[Unread]:
        reason = "a search --from has no scouting"
        # `most_islands` may have to rise just to make room for `least_islands`.
        has_room = self.settings.least_islands <= self.Settings().most_islands
        return [Unread(genome is not None, ["scouting_share", *["most_islands"] * has_room], reason)]

    def start(self) -> None:
        settings, generations = self.settings, self.plan.generations(0, 0)
        self._parent_count = max(round(settings.parent_share * settings.population), 1)
        scouts = self.plan.founder is None
        self._scouting_broods = max(round(settings.scouting_share * generations * scouts), 1)
        wanted = settings.most_islands if scouts else settings.least_islands
        self._first_count = _affordable(wanted, generations)
        self._now = _Standing(deque([_Island()] * min(self._scouting_broods, self._first_count)))

    def ask(self, serial: int, progress: float) -> Candidate | None:
        generation, place = divmod(serial, self.settings.population)
        if (turn := generation - self._now.generation) >= len(self._now.islands):
            return None
        island = self._now.islands[turn]
        # Siblings share their starts, so that they are compared fairly. Other candidates each get new ones.
        are_siblings = bool(island.parents) and not island.entrants
        is_doubled = are_siblings and generation >= _GENERATIONS_BEFORE_EPISODES_DOUBLE
        first = (serial - place if are_siblings else serial) * self.most_episodes
        starts = range(first, first + (self.most_episodes if is_doubled else len(self.starts)))
        if are_siblings:
            parent = island.parents[place % len(island.parents)]
            return Candidate(serial, island.lineage, starts, parent, "vary", island.progress, island.rival)
        if island.entrants:
            entrant = island.entrants[place % len(island.entrants)]
            return Candidate(serial, entrant.lineage, starts, entrant, "repeat")
        return replace(self.first_of_line(serial, place % self._first_count), starts=starts[:1])

    def tell(self, candidate: Candidate, outcome: Outcome) -> bool:
        now, is_kept, fitness = self._now, False, outcome.score.fitness
        if now.islands[0].entrants and (entrant := candidate.parent):
            tally = now.tallies.get(entrant, _Tally())
            now.tallies[entrant] = tally.plus(None if fitness is None else cost(self.problem, fitness))
            now.is_noisy |= fitness != entrant.fitness
        elif not outcome.aborted:
            now.fitnesses += [] if fitness is None else [fitness]
            is_kept = outcome.genome is not None and self._consider(candidate.born(outcome))
        if (candidate.serial + 1) % self.settings.population == 0:
            self._end_turn(candidate.serial)
        now.steps += outcome.score.steps
        return is_kept

    def _consider(self, child: Individual) -> bool:
        """Make a child an heir if it is among the best so far, and return whether it is."""
        now = self._now
        room = self._parent_count if now.islands[0].parents else self._first_count
        now.heirs = sorted([*now.heirs, child], key=self.rank)[:room]
        now.record = self.best_of([now.record or child, child])
        return child in now.heirs

    def _end_turn(self, serial: int) -> None:
        """Decide what the island whose brood has just ended will do in its next turn, if it has one."""
        now = self._now
        progress = self.plan.progress(serial, now.steps)
        generations = self.plan.generations(serial, now.steps)
        island, fitnesses, now.fitnesses = now.islands.popleft(), now.fitnesses, []
        now.generation += 1
        next_turn = now.generation + len(now.islands)
        least = _affordable(self.settings.least_islands, generations)
        if not island.parents:
            if next_turn < self._scouting_broods:
                now.islands.append(island)
            elif not now.islands:
                self._settle(progress)
            return
        if not island.entrants:
            island, now.heirs = self._succeeded(island, now.heirs, fitnesses), []
        if len(self._ahead_of(island)) >= self._places(least, now.generation / generations):
            return
        heats = max(_SHARE_OF_HEATS * generations, min(_FEW_HEATS, generations / 10), 1)
        if next_turn + heats >= int(generations):
            now.islands.append(replace(island, entrants=self._next_heat(island)))
            return
        now.tallies.clear()  # there are some if the run has been extended
        now.islands.append(island := replace(self._resettled(island, least), entrants=(), progress=progress))
        if len(now.islands) < least:  # a short run has been extended
            now.islands.append(
                replace(island, lineage=max(each.lineage for each in now.islands) + 1, turns=0)
            )

    def _settle(self, progress: float) -> None:
        """Give each of the best scouts an island."""
        now = self._now
        for lineage, scout in zip(range(self._first_count), cycle(now.heirs)):
            now.islands.append(_Island(lineage, (scout,), progress=progress))
        now.heirs = []

    def _succeeded(self, island: _Island, heirs: list[Individual], fitnesses: list[float]) -> _Island:
        """Return an island whose heirs have pushed out its eldest parents, and whose bar is the brood's."""
        count, standing = self._parent_count, island.standing
        best = sorted(fitnesses, key=lambda fitness: cost(self.problem, fitness))[:count]
        # A child that was stopped early has no fitness, and counts as having reached the bar.
        if counted := best + ([] if island.bar is None else [island.bar] * (count - len(best))):
            latest = cost(self.problem, mean_fitness(counted))
            standing = latest if standing is None else mean_fitness([standing, latest])
        parents, bar = (*heirs, *island.parents)[:count], best[-1] if len(best) == count else None
        return replace(island, parents=parents, bar=bar, standing=standing, turns=island.turns + 1)

    def _ahead_of(self, island: _Island) -> list[_Island]:
        """Return the other islands that stand better than this one, the best first."""
        mine = math.inf if island.standing is None else island.standing
        ahead = [each for each in self._now.islands if each.standing is not None and each.standing < mine]
        return sorted(ahead, key=lambda each: each.standing or 0.0)

    def _places(self, least: int, share_done: float) -> int:
        """Return how many of the best islands may live on. The number falls at a steady rate."""
        first = max(self._first_count, least)
        return max(round(first * math.pow(least / first, share_done / _NARROWING_ENDS)), least)

    def _resettled(self, island: _Island, least: int) -> _Island:
        """Return a copy of the best island in place of the worst of the last few, once it has had time."""
        ahead, others = self._ahead_of(island), len(self._now.islands)
        is_last = 0 < len(ahead) == others < least
        if is_last and island.turns >= _TURNS_BEFORE_RESETTLING:
            return replace(ahead[0], lineage=island.lineage, turns=0)
        return island

    def _next_heat(self, island: _Island) -> tuple[Individual, ...]:
        """Return the entrants of an island's next heat: at first its own parents, and then the leaders."""
        tallies, record = self._now.tallies, self._now.record
        if island.entrants and tallies:
            return tuple(sorted(tallies, key=tallies.__getitem__)[:_LEADERS_IN_A_HEAT])
        return (*island.parents, *([record] if record and record not in tallies else []))

    def best(self) -> Individual:
        now = self._now
        assert now.record
        finalists = [each for each in now.tallies if each.fitness is not None]
        return min(finalists, key=now.tallies.__getitem__) if now.is_noisy and finalists else now.record

    def forget_old_scores(self, next_serial: int) -> None:
        now = self._now
        now.islands = deque(replace(island, bar=None, standing=None) for island in now.islands)
        now.heirs, now.fitnesses, now.tallies = sorted(now.heirs, key=self.rank), [], {}
        parents = [parent for island in now.islands for parent in island.parents]
        now.record = self.best_of([*filter(None, [now.record]), *now.heirs, *parents])

    def state(self) -> dict[str, Any]:
        def serials(individuals: Iterable[Individual]) -> list[int | None]:
            return [each.serial for each in individuals]

        now = self._now
        return vars(now) | {
            "islands": [
                [
                    each.lineage,
                    serials(each.parents),
                    serials(each.entrants),
                    each.progress,
                    each.bar,
                    each.standing,
                    each.turns,
                ]
                for each in now.islands
            ],
            "heirs": serials(now.heirs),
            "fitnesses": list(now.fitnesses),
            "record": now.record and now.record.serial,
            "tallies": [[each.serial, *tally] for each, tally in now.tallies.items()],
        }

    def restore(self, state: dict[str, Any], find: Finder) -> None:
        found: dict[str, Any] = {
            "islands": deque(
                _Island(lineage, tuple(map(find, parents)), tuple(map(find, entrants)), *rest)
                for lineage, parents, entrants, *rest in state["islands"]
            ),
            "heirs": list(map(find, state["heirs"])),
            "record": None if state["record"] is None else find(state["record"]),
            "tallies": {find(serial): _Tally(*tally) for serial, *tally in state["tallies"]},
        }
        self._now = _Standing(**state | found)
