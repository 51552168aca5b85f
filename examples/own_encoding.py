"""An encoding of your own: snakes whose segments follow one travelling wave.

Run it with Python, or as `morpho search --import examples/own_encoding.py --encoding snake --set segments=4`.
"""

import numpy as np

import morpho


class Snake(morpho.Encoding):
    class Settings(morpho.Section):
        segments: int = 6

    def create(self, rng):
        return {
            "sizes": rng.uniform(1, 2, (self.settings.segments, 3)),
            "hertz": 1.0,
            "lag": rng.uniform(-2, 2),
        }

    def mutate(self, genome, rng, progress):
        if rng.random() < 0.5:
            genome["sizes"] = rng.normal(genome["sizes"], 0.2).clip(0.5, 3)
            return morpho.Mutant(genome, "sizes")
        genome["hertz"] = np.clip(rng.normal(genome["hertz"], 0.2), 0.3, 3)
        genome["lag"] += rng.normal(0, 0.3)
        return morpho.Mutant(genome, "wave")

    def changes_body(self, mutation):
        return mutation == "sizes"

    def develop(self, genome):
        links, motors = {"s0": {"size": genome["sizes"][0]}}, {}
        for index, size in enumerate(genome["sizes"][1:], 1):
            links[f"s{index}"] = {"size": size, "parent": f"s{index - 1}", "face": "+x", "axis": "y"}
            motors[f"s{index}"] = [2 * np.cos(index * genome["lag"]), 2 * np.sin(index * genome["lag"])]
        clock = {"clock-sine": [1, 0], "clock-cosine": [0, 1]}
        return {"links": links, "brain": {"clock_hz": genome["hertz"], "signals": clock, "motor": motors}}


if __name__ == "__main__":
    run = morpho.evolve(encoding=Snake(), task="travel", generations=10, seed=1)
    print(f"{run.best().fitness:.1f} m at {run.best().genome['hertz']:.2f} Hz; see {morpho.report(run)}")
