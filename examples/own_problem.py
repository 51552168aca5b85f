"""A problem of your own, with no robot in it: the shortest tour of some towns.

Run it with Python, or as `morpho search --import examples/own_problem.py --problem tour --set towns=30`.
"""

import numpy as np

import morpho


class Tour(morpho.Problem):
    class Settings(morpho.Section):
        towns: int = 20

    measure, lower_is_better = "Length of the tour", True

    def create(self, rng):
        return rng.permutation(self.settings.towns)

    def mutate(self, genome, rng, progress):
        first, last = np.sort(rng.choice(len(genome) + 1, 2, replace=False))
        genome[first:last] = genome[first:last][::-1]
        return genome

    def fitness(self, genome):
        places = np.random.default_rng(0).random((self.settings.towns, 2))[genome]
        return np.linalg.norm(places - np.roll(places, 1, axis=0), axis=1).sum()


if __name__ == "__main__":
    run = morpho.evolve(problem=Tour(), seed=1)
    print(f"{run.best().fitness:.2f} long: {run.best().genome}")
