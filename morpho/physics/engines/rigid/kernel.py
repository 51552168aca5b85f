"""The compiled loop that runs a batch of episodes, and gives a lane the next one as soon as it is free."""

from morpho.anatomy.geometry import Vector
from morpho.physics.engines.rigid.batch import ANGLE, CENTRE, PLACE, STEP, TORQUE, TOUCH, TURN, WORK, Batch
from morpho.physics.engines.rigid.blocks import find_on_blocks
from morpho.physics.engines.rigid.brains import Brains, start_brain, think_in_lanes
from morpho.physics.engines.rigid.contacts import find_on_flat_ground, remember_contacts
from morpho.physics.engines.rigid.dynamics import coast
from morpho.physics.engines.rigid.kinematics import place_links
from morpho.physics.engines.rigid.loading import start_body, survey
from morpho.physics.engines.rigid.motion import move
from morpho.physics.engines.rigid.solver import solve
from morpho.physics.engines.rigid.state import Simulation
from morpho.physics.referee import (
    CHECK_CUTOFF,
    CHECK_DIVERGENCE,
    SAMPLE,
    is_above,
    is_out_of_reach,
    is_too_far,
)
from morpho.physics.request import Cutoff, Progress
from morpho.physics.simd.lanes import WIDTH
from morpho.physics.simd.records import Record, by_lanes
from morpho.physics.vectors import combine
from morpho.support.compiling import compiled, inlined

_FOREVER = 2**62


@compiled(variant=WIDTH, notice="Compiling the rigid engine. This takes about 20 s, and is done only once.")
def run_batch(batch: Batch) -> None:
    """Run every episode to its end, and take its samples."""
    simulation, brains, robots = batch.simulation, batch.brains, batch.simulation.robots[0]
    has_changed, has_moved, steps_to_a_stop = True, False, 0
    # Each stage is called in one place, so that the compiler cannot round it in two ways.
    while True:
        if has_changed:
            _fill_lanes(batch)
            if not robots.busy:
                return
            survey(robots, simulation.links)
        place_links(robots, simulation.links, brains.angles)
        if has_moved:
            think_in_lanes(brains, robots, simulation.links)
        busy = robots.busy
        if not steps_to_a_stop:
            steps_to_a_stop = _attend_to_stops(batch)
        has_changed = robots.busy != busy
        has_moved = not has_changed
        if has_changed:
            steps_to_a_stop = 0
        else:
            _step(simulation, brains)
            steps_to_a_stop -= 1


@inlined
def _step(simulation: Simulation, brains: Brains) -> None:
    conditions, robots, links = simulation.conditions, simulation.robots[0], simulation.links
    for index in range(robots.most_links):
        by_lanes(brains.touching)[index] = 0
        if conditions.has_blocks:
            find_on_blocks(simulation, index, brains.touching)
        else:
            find_on_flat_ground(simulation, index, brains.touching)
    coast(robots, links, conditions)
    solve(simulation, brains.angles, brains.outputs)
    remember_contacts(robots, links, simulation.contacts)
    move(robots, links, brains.angles, conditions.step_seconds)


@inlined
def _fill_lanes(batch: Batch) -> None:
    robots = batch.simulation.robots[0]
    for lane in range(WIDTH):
        number = batch.started[0]
        if number < len(batch.episodes) and not robots.busy >> lane & 1:
            episode = batch.episodes[number]
            batch.started[0], robots.episodes[lane], robots.busy = number + 1, number, robots.busy | 1 << lane
            centre = start_body(robots, batch.simulation.links, lane, batch.parts, episode)
            start_brain(batch.brains, lane, batch.weights[number], episode)
            _note_check(episode, 0, combine(batch.ground_axes, centre))


@inlined
def _attend_to_stops(batch: Batch) -> int:
    """Do what is due in each lane, free those whose episodes end, and return the steps to the next stop."""
    robots, timetables, soonest = batch.simulation.robots[0], batch.timetables, _FOREVER
    for lane in range(WIDTH):
        if not robots.busy >> lane & 1:
            continue
        episode, step = batch.episodes[robots.episodes[lane]], int(robots.step[lane])
        if timetables[episode.stop, 0] == step:
            duties, centre = timetables[episode.stop, 1], _centre(robots, lane)
            _check(batch, episode, step, duties, combine(batch.ground_axes, centre))
            has_failed = episode.diverged or episode.stopped
            if duties & SAMPLE or has_failed:
                _sample(batch, episode, lane, centre)
            if has_failed or episode.stop == episode.last_stop:
                robots.busy ^= 1 << lane
                continue
            episode.stop += 1
        soonest = min(soonest, timetables[episode.stop, 0] - step)
    return soonest


@inlined
def _centre(robots: Record, lane: int) -> Vector:
    sums = robots.centre
    return sums[0, 0, lane] + 0.0, sums[1, 0, lane] + 0.0, sums[2, 0, lane] + 0.0


@inlined
def _check(batch: Batch, episode: Record, step: int, duties: int, centre: Vector) -> None:
    if duties & CHECK_DIVERGENCE:
        before = episode.checked_centre[0], episode.checked_centre[1], episode.checked_centre[2]
        reach = batch.longest_stride * (step - episode.checked_step)
        episode.diverged = is_too_far(before, centre, reach) or not is_above(batch.hollows, centre)
        _note_check(episode, step, centre)
    if duties & CHECK_CUTOFF and not episode.diverged:
        progress = Progress((episode.point[0], episode.point[1]), episode.sign, episode.offset)
        steps_left = batch.timetables[episode.last_stop, 0] - step
        episode.stopped = is_out_of_reach(Cutoff(progress, episode.needed, episode.pace), centre, steps_left)


@inlined
def _note_check(episode: Record, step: int, centre: Vector) -> None:
    episode.checked_step = step
    episode.checked_centre[0], episode.checked_centre[1], episode.checked_centre[2] = centre


@inlined
def _sample(batch: Batch, episode: Record, lane: int, centre: Vector) -> None:
    """Record a lane. Adding 0.0 drops the sign of a zero, which is all that a neighbour can change."""
    robots, brains, sample = batch.simulation.robots[0], batch.brains, batch.samples[episode.sample]
    sample[STEP], sample[WORK] = robots.step[lane], robots.work[0, lane] + 0.0
    sample[CENTRE], sample[CENTRE + 1], sample[CENTRE + 2] = centre
    for index in range(episode.sampled_links):
        link, sample = batch.simulation.links[index], batch.link_samples[episode.link_sample + index]
        for axis in range(3):
            root = robots.root_place[axis, lane] + 0.0
            sample[PLACE + axis] = root + link.motion[0, axis, lane] + link.arm[axis, lane]
        for axis in range(4):
            sample[TURN + axis] = link.turn[axis, lane] + 0.0
        sample[TOUCH], sample[ANGLE] = brains.touching[index, lane], brains.angles[index - 1, lane] + 0.0
        sample[TORQUE] = link.motor_impulse[lane] / batch.simulation.conditions.step_seconds + 0.0
    episode.sample += 1
    episode.link_sample += episode.sampled_links
