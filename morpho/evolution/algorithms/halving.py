"""Successive halving: many lineages climb, and the budget moves to the best.

Scouting keeps the best of many random genomes. Each round then opens with a re-evaluation, which scores every
lineage on fresh starts, so that an old stroke of luck cannot hold a lineage back. Half the round's slots go
to the leaders. The rest go to explorers: copies of the leaders that take a new body however badly it does,
and have the round to catch up, since a lineage left alone soon levels off. In the final, the last winners are
re-evaluated again and again, and their scores add up.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from pydantic import Field

from morpho.evolution.algorithm import Algorithm, Finder
from morpho.evolution.algorithms._shared import ScoutingSettings
from morpho.evolution.candidate import Candidate, Individual, Outcome
from morpho.evolution.fitness import cost
from morpho.settings.plugin import Unread
from morpho.support.errors import MorphoError

_LEAST_EPISODES_PER_LINEAGE = 150
_ROUNDS_BETWEEN_HALVINGS = 2
_FINAL_SHARE = 0.03
_MOST_FINALISTS = 12
_STORED_AS = {"rescored": "heat", "explorers": "offshoots"}  # the names in the run store's format


@dataclass
class _Standing:
    round: int = 0  # 0 is scouting
    began: int = 0  # the serial at which it did
    steps: int = 0
    parents: list[Individual] = field(default_factory=list)  # after a re-evaluation, the best comes first
    rescored: list[Individual] | None = None  # so far; None outside a re-evaluation
    winners: list[Individual] = field(default_factory=list)  # the latest children to replace a parent
    explorers: list[int] = field(default_factory=list)  # lineages that will take any new body
    final_costs: list[tuple[int, float]] = field(default_factory=list)  # divergences, and the sum of the rest


class Halving(Algorithm):
    """Climbs many lineages in rounds, and halves their number every other round."""

    class Settings(ScoutingSettings):
        """The algorithm `halving`"""

        halving_lineages: int = Field(
            16, ge=1, le=10_000, description="Lineages in the first round of `halving`."
        )

    preset = Path(__file__).with_suffix(".toml")
    rescores = needs_budget = True
    note_on_keeping = "An explorer's first new body is kept whatever it scores."

    def check(self) -> None:
        super().check()
        settings = self.settings
        if settings.budget is None and settings.generations + 1 < settings.episodes:
            raise MorphoError(
                f"halving needs at least {settings.episodes - 1} generations for so many episodes"
            )

    def unread(self, genome: Any) -> Iterable[Unread]:
        return [Unread(genome is not None, ["scouting_share"], "a search --from has no scouting")]

    def start(self) -> None:
        plan, self._now = self.plan, _Standing()
        affordable = plan.budget // plan.steps_per_episode
        most = max(min(self.settings.halving_lineages, affordable // _LEAST_EPISODES_PER_LINEAGE), 1)
        slots = [most >> halvings for halvings in range(max(most.bit_length() - 1, 1))]
        self._sizes = [2 * most, *sorted(slots * _ROUNDS_BETWEEN_HALVINGS, reverse=True)]
        self._finalists = min(max(int(_FINAL_SHARE * affordable / 2 / len(self.starts)), 2), _MOST_FINALISTS)
        self._scouting_ends = self.settings.scouting_share * plan.budget if plan.founder is None else 0
        self._climbing_ends = (1 - _FINAL_SHARE) * plan.budget

    def ask(self, serial: int, progress: float) -> Candidate | None:
        now, place = self._now, serial - self._now.began
        if now.round == 0:
            return self._scout(serial)
        if now.rescored is not None:
            if place >= len(now.parents):
                return None
            return Candidate(
                serial, now.parents[place].lineage, self._round_starts(), now.parents[place], "repeat"
            )
        parent = now.parents[place % len(now.parents)]
        # Luck matters more as the lineages level off, so later rounds spend more episodes on each child.
        episodes = -(-len(self.starts) * now.round // (len(self._sizes) - 1))
        child = self.child_of(parent, serial, progress, spares_new_bodies=parent.lineage in now.explorers)
        return replace(child, starts=self._round_starts()[:episodes])

    def _scout(self, serial: int) -> Candidate | None:
        if serial < self._sizes[0]:
            return replace(self.first_of_line(serial, lineage=serial), starts=range(1))
        if len(self._now.parents) < self._sizes[0]:
            return None
        worst = max(self._now.parents, key=self.rank)
        return Candidate(serial, worst.lineage, range(1), rival=worst)

    def _round_starts(self) -> range:
        """Return fresh starts for each round. The final opens with the plain one, which is replayed."""
        turn = 0 if self._now.round == len(self._sizes) else self._now.round
        return range(turn * len(self.starts), (turn + 1) * len(self.starts))

    def tell(self, candidate: Candidate, outcome: Outcome) -> bool:
        now, child = self._now, candidate.born(outcome)
        now.steps += outcome.score.steps
        if now.rescored is not None:
            now.rescored.append(child)
            if len(now.rescored) == len(now.parents) and now.final_costs:
                self._narrow_final(now.rescored)
                self._begin_round(candidate.serial + 1)
            elif len(now.rescored) == len(now.parents):
                self._fill_slots(now.rescored)
            return True
        if outcome.genome is not None:
            if candidate.rival is None:
                now.parents.append(child)
            else:
                now.parents = [child if one.lineage == child.lineage else one for one in now.parents]
                now.explorers = [lineage for lineage in now.explorers if lineage != child.lineage]
            now.winners = [*now.winners, child][-self._finalists :]
        if len(now.parents) == self._sizes[now.round] and now.steps >= self._round_ends():
            self._begin_round(candidate.serial + 1)
        return outcome.genome is not None

    def _round_ends(self) -> float:
        """Return the step at which this round ends. The rounds share the budget equally."""
        share = self._now.round / (len(self._sizes) - 1)
        return self._scouting_ends + share * (self._climbing_ends - self._scouting_ends)

    def _begin_round(self, serial: int) -> None:
        now = self._now
        now.round, now.began, now.rescored = now.round + 1, serial, []
        if now.round == len(self._sizes):
            now.parents = list(dict.fromkeys([*now.parents, *reversed(now.winners)]))[: self._finalists]
            now.final_costs = [(0, 0.0)] * len(now.parents)

    def _fill_slots(self, rescored: list[Individual]) -> None:
        now = self._now
        ranked = sorted(rescored, key=self.rank)[: self._sizes[now.round]]
        leaders = ranked[: len(ranked) - len(ranked) // 2]
        now.explorers = [dropped.lineage for dropped in ranked[len(leaders) :]]
        copies = [replace(leaders[slot], lineage=lineage) for slot, lineage in enumerate(now.explorers)]
        now.parents, now.rescored, now.winners = leaders + copies, None, now.winners + leaders[:1]

    def _narrow_final(self, rescored: list[Individual]) -> None:
        now, entries = self._now, []
        for (divergences, total), before, after in zip(now.final_costs, now.parents, rescored, strict=True):
            if after.fitness is None:
                entries.append(((divergences + 1, total), before))  # which still has a fitness to show
            else:
                entries.append(((divergences, total + cost(self.problem, after.fitness)), after))
        entries = sorted(entries, key=lambda entry: entry[0])[: max(len(rescored) // 2, 2)]
        now.final_costs, now.parents = [sums for sums, _ in entries], [one for _, one in entries]

    def best(self) -> Individual:
        now = self._now
        if now.final_costs and now.parents[0].fitness is not None:
            return now.parents[0]
        return self.best_of(
            now.parents if any(one.fitness is not None for one in now.parents) else now.winners
        )

    def state(self) -> dict[str, Any]:
        fields = _with_individuals(vars(self._now), lambda one: (one.serial, one.lineage))
        return {_STORED_AS.get(name, name): value for name, value in fields.items()}

    def restore(self, state: dict[str, Any], find: Finder) -> None:
        state = {name: state[_STORED_AS.get(name, name)] for name in vars(self._now)}
        state = state | {"final_costs": list(map(tuple, state["final_costs"]))}
        self._now = _Standing(
            **_with_individuals(state, lambda pair: replace(find(pair[0]), lineage=pair[1]))
        )


def _with_individuals(fields: dict[str, Any], convert: Any) -> dict[str, Any]:
    lists = (name for name in ("parents", "rescored", "winners") if fields[name] is not None)
    return fields | {name: list(map(convert, fields[name])) for name in lists}
