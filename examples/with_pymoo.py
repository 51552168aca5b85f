"""Another library drives morpho: pymoo's differential evolution designs a three-link walker.

It needs `pip install pymoo`.
"""

import numpy as np
from pymoo.algorithms.soo.nonconvex.de import DE
from pymoo.core.problem import Problem
from pymoo.optimize import minimize

import morpho


def walker(x):
    """Return a robot, shaped like a TOML robot, from 13 numbers between 0 and 1."""
    torso, front, back = 1 + 2 * x[:9].reshape(3, 3)
    links = {
        "torso": {"size": torso},
        "front": {"size": front, "parent": "torso", "face": "+x", "axis": "y"},
        "back": {"size": back, "parent": "torso", "face": "-x", "axis": "y"},
    }
    motors = {"front": 4 * x[9:11] - 2, "back": 4 * x[11:] - 2}
    clock = {"clock-sine": [1, 0], "clock-cosine": [0, 1]}
    return {"links": links, "brain": {"clock_hz": 1.5, "signals": clock, "motor": motors}}


with morpho.start_workers() as workers:

    class Walking(Problem):
        def _evaluate(self, population, out):
            evaluations = morpho.evaluate_many(map(walker, population), workers=workers, task="travel")
            out["F"] = np.array([-(each.fitness or 0) for each in evaluations])  # None means diverged

    best = minimize(
        Walking(n_var=13, xl=0, xu=1), DE(pop_size=20), ("n_gen", 5), seed=1, copy_algorithm=False
    ).X

evaluation = morpho.evaluate(walker(best), task="travel")
torques = evaluation.trajectory["torques"]
print(f"{evaluation.fitness:.1f} m, with a mean torque of {abs(torques).mean():.0f} N·m")
