"""A task and a brain input of your own: hold the body at a height, which the brain can sense.

Run it with Python, or as
`morpho search --import examples/own_task.py --task hold-height --set inputs=altitude`.
"""

import morpho


class HoldHeight(morpho.Task):
    class Settings(morpho.Section):
        wanted_height: float = 3.0

    measure, unit = "Mean error in height (m)", "m off the wanted height"
    lower_is_better = True
    has_target = False

    def fitness(self, trajectory):
        return abs(trajectory["centre"][:, 2] - self.settings.wanted_height).mean()


class Altitude(morpho.BrainInput):
    def read(self, moment):
        return moment["centre"][2] / 3 - 1


if __name__ == "__main__":
    run = morpho.evolve(
        task=HoldHeight(), inputs=[Altitude()], wanted_height=2.5, steps=500, generations=15, seed=1
    )
    print(f"{run.best().fitness:.3f} m off, with {morpho.show(run).splitlines()[-1]}")
