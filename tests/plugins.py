"""Plug-ins as a user would write them. Each needs an argument, so none can be found by name."""

from dataclasses import replace

import numpy as np

import morpho


class Chain(morpho.Encoding):
    """Its genome nests arrays, and it offers every optional method."""

    class Settings(morpho.Section):
        hertz: float = 2.0

    def __init__(self, links):
        self.links = links

    def create(self, rng):
        return {"sides": rng.uniform(1, 2, (self.links, 3)), "gains": [rng.uniform(-1, 1, self.links - 1)]}

    def mutate(self, genome, rng, progress):
        genome["sides"] *= rng.uniform(0.7, 1.4, genome["sides"].shape)
        return None if rng.random() < 0.1 else genome

    def crossover(self, genome, mate, rng):
        return genome | {"gains": mate["gains"]}

    def vector(self, genome):
        return genome["gains"][0]

    def with_vector(self, genome, vector):
        return genome | {"gains": [np.array(vector)]}

    def develop(self, genome):
        links = {f"s{index}": {"size": size} for index, size in enumerate(genome["sides"])}
        for index in range(1, self.links):
            links[f"s{index}"] |= {"parent": f"s{index - 1}", "face": "+x", "axis": "y"}
        motor = {f"s{index}": [gain] for index, gain in enumerate(genome["gains"][0], 1)}
        brain = {"clock_hz": self.settings.hertz, "signals": {"clock-sine": [2]}, "motor": motor}
        return {"links": links, "brain": brain}


class Low(morpho.Task):
    measure, lower_is_better = "Height", True

    def __init__(self, scale):
        self.scale = scale

    def fitness(self, trajectory):
        return self.scale * trajectory["centre"][:, 2].mean() - abs(trajectory["angles"]).mean()


class Ramp(morpho.BrainInput):
    def __init__(self, rate):
        self.rate = rate

    def read(self, moment):
        return self.rate * moment.seconds


def flipping(sign):
    def flip_motors(genome, rng):
        brain = [replace(each, to_motor=tuple(sign * np.array(each.to_motor))) for each in genome.brain]
        return replace(genome, brain=brain)

    return morpho.Tree([morpho.Mutation(flip_motors, 0.5, changes_body=False)])
