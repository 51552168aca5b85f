"""MAP-Elites with descriptors of your own: one of the body, and one of its behaviour."""

import morpho


class SizeAndFlight(morpho.Descriptors):
    labels = ("Links", "Share of the time in the air")

    def describe(self, trajectory):
        return len(trajectory.robot.links), (~trajectory["touch"].any(axis=1)).mean()


if __name__ == "__main__":
    run = morpho.evolve(
        algorithm="map-elites",
        descriptors=SizeAndFlight(),
        cell_sizes=(1, 0.1),
        clock_input=True,
        steps=600,
        generations=20,
        seed=1,
    )
    print(f"{len(run.archive())} cells are filled; see {morpho.report(run)}")
