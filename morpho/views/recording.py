"""Finding or re-creating the episode that a replay shows."""

from morpho.physics.trajectory import Trajectory
from morpho.robots.champion import Champion
from morpho.support.errors import note


def recording_of(champion: Champion) -> Trajectory:
    """Return a champion's stored trajectory, or else simulate it again from the unperturbed start.

    A note tells the user if the robot now scores differently than it did in its run.
    """
    if champion.trajectory:
        return champion.trajectory
    scorer = champion.scorer
    if champion.origin and scorer.can_score:
        fitness = champion.score_again().fitness
        if fitness != champion.fitness:
            here, then = ("nothing" if each is None else each for each in (fitness, champion.fitness))
            note(
                f"this robot has no recording, and moves differently here: it scores {here}, and scored "
                f"{then} in its run; only a run's champion.pkl replays the same everywhere"
            )
    return scorer.record(champion.robot)
