"""The most evaluations a second that a search can hand out and record, when they cost nothing.

Genomes are real robots, and 3% of children win, as in a hill climb. Over Dask, the scheduler and the workers
share this machine's cores with the coordinator, so a real cluster has more room than this.
"""

import tempfile
import time
from pathlib import Path

from distributed import Client, LocalCluster

import morpho
from morpho.evolution.fitness import Score
from morpho.evolution.loop import search
from morpho.evolution.settings import make_settings
from morpho.parallel.workers import start_workers
from morpho.robots.problem import Robots
from morpho.runs.moves import restore_algorithm
from morpho.runs.store import Store

POPULATION, SECONDS = 2000, 12


class Free(Robots):
    def create(self, rng):
        self.genome = getattr(self, "genome", None) or super().create(rng)
        return self.genome

    def mutate(self, genome, rng, progress):
        self.wins = [*getattr(self, "wins", []), rng.random() < 0.03]
        return morpho.Mutant(genome, "weights")

    def evaluate_batch(self, trials):
        return [Score(0.0 if rival is None else rival - self.wins.pop(0), 2000) for _, _, rival in trials]


def ceiling(**workers: object) -> float:
    settings = make_settings({"problem": Free, "seed": 1, "population": POPULATION, "generations": 10**6})
    problem = settings.part("problem")
    with (
        tempfile.TemporaryDirectory() as folder,
        start_workers(**workers) as pool,
        pool.share(problem, 60) as share,
    ):
        store, marks = Store.create(Path(folder, "run.sqlite"), {}, {}), []
        algorithm, totals = restore_algorithm(problem, store)[0], store.totals()
        for checkpoint in search(algorithm, totals, share):
            store.checkpoint(checkpoint)
            if totals.children > 2 * POPULATION:  # past the start, where every robot is kept
                marks.append((time.perf_counter(), totals.children))
                if marks[-1][0] > marks[0][0] + SECONDS:
                    break
    return (marks[-1][1] - marks[0][1]) / (marks[-1][0] - marks[0][0])


if __name__ == "__main__":
    print(f"Locally: {ceiling(workers=2):.0f} a second")
    with (
        LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
        ) as cluster,
        Client(cluster) as client,
    ):
        print(f"Over Dask: {ceiling(workers=None, scheduler=client):.0f} a second")
