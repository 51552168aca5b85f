"""Turning stages into a 3D scene that can be orbited, paused and scrubbed in a browser, with viser."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
import rich
import viser

from morpho.views.ground import as_mesh, ground_faces
from morpho.views.report.viewer_robots import add_robot, as_bytes
from morpho.views.scene import SKY_COLOUR, TARGET_COLOUR, target_size
from morpho.views.stage import Stage
from morpho.views.surface import TOWARD_LIGHT

_FRAMES_PER_SECOND = 30
# Long episodes, fine lattices and crowded worlds get fewer frames a second, to keep the page small.
_MOST_FRAMES, _MOST_VERTICES, _MOST_POSES = 1500, 600_000, 40_000
_FEWEST_FRAMES_IN_A_CYCLE = 5


def viewer_html(stages: Sequence[Stage]) -> str:
    """Return an HTML document that plays one robot's episode in 3D, given a stage for each leg."""
    first, (interval, share) = stages[0], _timing(stages)
    with _server() as server:
        scene, radius = server.scene, first.radius(0)
        yaw = math.radians(first.yaw)
        server.initial_camera.position = 2.7 * radius * np.array([math.sin(yaw), -math.cos(yaw), 0.38])
        server.initial_camera.look_at, server.initial_camera.fov = (0, 0, 0), math.radians(45)
        scene.set_background_image(np.full((1, 1, 3), as_bytes(SKY_COLOUR), np.uint8), format="png")
        scene.configure_default_lights(enabled=False)
        scene.configure_environment_map(None)
        scene.add_light_ambient("/sky", intensity=1.0)
        scene.add_light_directional("/sun", intensity=1.7, cast_shadow=True, position=tuple(TOWARD_LIGHT))
        # The world moves and the camera stays, so that the user's orbit holds while it follows the robot.
        world = scene.add_frame("/world", show_axes=False, position=-first.focus(0))
        _add_scenery(scene, stages)
        show = add_robot(scene, first.lanes[0])
        show(first.lanes[0], 0)
        recorder = server.get_scene_serializer()
        for stage in stages:
            for now in np.arange(0, share * stage.seconds + interval / 2, interval).tolist():
                show(stage.lanes[0], now)
                world.position = -stage.focus(now)
                recorder.insert_sleep(interval * first.slowdown)
        return recorder.as_html()


def viewer_note(stages: Sequence[Stage]) -> str:
    """Return sentences about any way in which the viewer departs from the whole episode in real time."""
    share, speed = _timing(stages)[1], stages[0].speed_note
    cut = f" To keep the page small, the replay shows only the first {share * stages[0].seconds:.2g} s."
    return f" The replay is {speed}." * bool(speed) + cut * (share < 1)


def _timing(stages: Sequence[Stage]) -> tuple[float, float]:
    """Return the simulated seconds between frames, and the share of each stage that is shown."""
    [lane], seconds = stages[0].lanes, sum(stage.seconds for stage in stages)
    playback, (pieces, vertices, _) = lane.playback, lane.vertices(0).shape
    most = _MOST_VERTICES / (pieces * vertices) if playback.trajectory.is_soft else _MOST_POSES / pieces
    interval = affordable = seconds / min(_MOST_FRAMES, most)
    if playback.voxels and playback.robot.clock_hz:  # with fewer frames, its gait would alias
        interval = min(interval, 1 / playback.robot.clock_hz / _FEWEST_FRAMES_IN_A_CYCLE)
    interval = max(interval, 1 / _FRAMES_PER_SECOND / stages[0].slowdown)
    return interval, interval / max(affordable, interval)


@contextmanager
def _server() -> Iterator[viser.ViserServer]:
    """Yield a quiet viser server. viser can record only through one, though nothing connects to it."""
    console = rich.get_console()
    was_quiet, console.quiet = console.quiet, True
    try:
        server = viser.ViserServer(host="127.0.0.1", port=0, verbose=False)
        try:
            yield server
        finally:
            server.stop()
    finally:
        console.quiet = was_quiet


def _add_scenery(scene: viser.SceneApi, stages: Sequence[Stage]) -> None:
    middle = np.mean([stage.focus(time) for stage in stages for time in (0, stage.seconds)], axis=0)
    for number, (colour, quads) in enumerate(ground_faces(stages[0], middle).items()):
        scene.add_mesh_simple(
            f"/world/ground{number}",
            *as_mesh(quads),
            color=as_bytes(colour),
            flat_shading=True,
            cast_shadow=False,
        )
    for number, lane in enumerate(stage.lanes[0] for stage in stages):
        if (target := lane.target) is not None:
            radius, height = target_size(lane, target)
            centre = target + np.array([0, 0, height / 2])
            scene.add_cylinder(
                f"/world/target{number}", radius, height, as_bytes(TARGET_COLOUR), position=centre
            )
