"""Several objectives: the robots that trade speed against power best."""

import numpy as np

import morpho


class FastAndFrugal(morpho.Task):
    objective_names = ("Speed (m/s)", "Minus the power (W)")
    has_target = False

    def fitness(self, trajectory):
        start, *_, end = trajectory["centre"][:, :2]
        seconds = trajectory.seconds[-1]
        return np.linalg.norm(end - start) / seconds, -trajectory["work"][-1] / seconds


if __name__ == "__main__":
    run = morpho.evolve(
        task=FastAndFrugal(), algorithm="nsga2", clock_input=True, steps=600, generations=8, seed=1
    )
    for champion in run.front():
        speed, minus_power = champion.objectives
        print(f"child {champion.serial}: {speed:.2f} m/s for {-minus_power:.0f} W")
    print(f"The front is drawn in {morpho.report(run)}")
