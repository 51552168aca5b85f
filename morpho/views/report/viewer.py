"""Turning stages into a 3D scene that can be orbited, paused and scrubbed in a browser, with viser."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import numpy as np
import rich
import viser

from morpho.anatomy.robot import Colour
from morpho.views.ground import as_mesh, ground_faces
from morpho.views.scene import SKY_COLOUR, TARGET_COLOUR, target_size
from morpho.views.stage import Array, Lane, Stage
from morpho.views.surface import TOWARD_LIGHT

_FRAMES_PER_SECOND = 30
# Long episodes, fine lattices and crowded worlds get fewer frames a second, to keep the page small.
_MOST_FRAMES, _MOST_VERTICES, _MOST_POSES = 1500, 600_000, 40_000


def viewer_html(stages: Sequence[Stage]) -> str:
    """Return an HTML document that plays one robot's episode in 3D, given a stage for each leg."""
    first, seconds = stages[0], sum(stage.seconds for stage in stages)
    is_soft = first.lanes[0].playback.trajectory.is_soft
    pieces, vertices, _ = first.lanes[0].vertices(0).shape
    frames = min(_MOST_FRAMES, _MOST_VERTICES / (pieces * vertices) if is_soft else _MOST_POSES / pieces)
    interval = max(1 / _FRAMES_PER_SECOND, seconds / frames)
    with _server() as server:
        scene, radius = server.scene, first.radius(0)
        yaw = math.radians(first.yaw)
        server.initial_camera.position = 2.7 * radius * np.array([math.sin(yaw), -math.cos(yaw), 0.38])
        server.initial_camera.look_at, server.initial_camera.fov = (0, 0, 0), math.radians(45)
        scene.set_background_image(np.full((1, 1, 3), _bytes(SKY_COLOUR), np.uint8), format="png")
        scene.configure_default_lights(enabled=False)
        scene.configure_environment_map(None)
        scene.add_light_ambient("/sky", intensity=1.0)
        scene.add_light_directional("/sun", intensity=1.7, cast_shadow=True, position=tuple(TOWARD_LIGHT))
        # The world moves and the camera stays, so that the user's orbit holds while it follows the robot.
        world = scene.add_frame("/world", show_axes=False, position=-first.focus(0))
        _add_scenery(scene, stages)
        show = _add_robot(scene, first.lanes[0])
        show(first.lanes[0], 0)
        recorder = server.get_scene_serializer()
        for stage in stages:
            for now in np.arange(0, stage.seconds + interval / 2, interval).tolist():
                show(stage.lanes[0], now)
                world.position = -stage.focus(now)
                recorder.insert_sleep(interval)
        return recorder.as_html()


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
            color=_bytes(colour),
            flat_shading=True,
            cast_shadow=False,
        )
    for number, lane in enumerate(stage.lanes[0] for stage in stages):
        if (target := lane.target) is not None:
            radius, height = target_size(lane, target)
            centre = target + np.array([0, 0, height / 2])
            scene.add_cylinder(
                f"/world/target{number}", radius, height, _bytes(TARGET_COLOUR), position=centre
            )


def _add_robot(scene: viser.SceneApi, lane: Lane) -> Callable[[Lane, float], None]:
    """Add the robot's meshes to the scene, and return a function that poses them for a given time."""
    playback, is_soft = lane.playback, lane.playback.trajectory.is_soft
    scene.add_frame("/world/robot", show_axes=False, wxyz=np.roll(lane.turn.quaternion(), 1))
    shapes: Array = playback.vertices(0) if is_soft else playback.rest_vertices
    meshes = [
        scene.add_mesh_simple(
            f"/world/robot/{number}",
            shape,
            playback.surface.triangles,
            color=_bytes(drawn.colour),
            flat_shading=True,
        )
        for number, (drawn, shape) in enumerate(zip(playback.drawn, shapes, strict=True))
    ]

    def show(lane: Lane, seconds: float) -> None:
        frame = lane.playback.frame_at(seconds)
        if is_soft:
            for mesh, vertices in zip(meshes, lane.playback.vertices(frame), strict=True):
                mesh.vertices = vertices.astype(np.float32)
        else:
            poses = lane.playback.poses(frame)[[drawn.owner for drawn in playback.drawn]]
            for mesh, pose in zip(meshes, poses, strict=True):
                mesh.position, mesh.wxyz = pose[:3], pose[[6, 3, 4, 5]]

    return show


def _bytes(colour: Colour) -> tuple[int, int, int]:
    red, green, blue = (round(255 * level) for level in colour)
    return red, green, blue
