"""Describing a robot in words and in a picture."""

import io
import re
from collections import Counter

import networkx as nx
from PIL import Image

from morpho.anatomy.robot import Robot
from morpho.anatomy.voxels.robot import VoxelRobot
from morpho.robots.champion import load_robot
from morpho.robots.trees.weights import is_blank
from morpho.runs.loading import RobotSource
from morpho.support.arguments import PathLike, output_path
from morpho.support.files import write_whole
from morpho.views.scale import radius_of, size_text, unit_for
from morpho.views.voxel_colours import materials_in

_PICTURE_SIDE = 800


def show(robot: RobotSource, *, picture: PathLike | None = None) -> str:
    """Describe a robot's body and brain in text, and optionally save a picture of it.

    Args:
        robot: A champion, a robot's file, or a run or its folder.
        picture: A .png file in which to save a picture of the robot at rest.

    Returns:
        Text that shows the tree of links with their sizes and joints, the mass, and the size of the brain.
        For a voxel robot it shows the grid, the voxels of each material, the mass, and the clock or network.

    Example:
        >>> print(morpho.show("bodies/quadruped.toml", picture="quadruped.png"))
    """
    path, champion = output_path(picture, ".png"), load_robot(robot)
    built = champion.robot
    if path:
        from morpho.views.portrait import portraits

        [portrait] = portraits([(built, ())], _PICTURE_SIDE)
        content = io.BytesIO()
        Image.alpha_composite(Image.new("RGBA", portrait.size, "white"), portrait).save(content, "png")
        write_whole(path, content.getvalue())
    if isinstance(built, VoxelRobot):
        return "\n".join(_voxel_lines(built))
    tree = nx.DiGraph()
    tree.add_nodes_from((index, {"label": _describe(built, index)}) for index in range(len(built.links)))
    tree.add_edges_from((joint.parent, joint.child) for joint in built.joints)
    lines = [line[4:].replace("╼", "─") for line in nx.generate_network_text(tree)]
    mass = sum(link.mass for link in built.links)
    brain = "none" if is_blank(champion.design) else _brain(built)
    lines += [f"Body   {len(built.links)} links, {mass:,.6g} kg", f"Brain  {brain}"]
    ground, props = built.scenery.ground, built.scenery.props
    if ground or props:
        scenery = ["its own ground"] * bool(ground) + [f"objects from world.sdf: {len(props)}"] * bool(props)
        lines.append(f"World  {', '.join(scenery)}")
    return "\n".join(lines)


def _voxel_lines(robot: VoxelRobot) -> list[str]:
    voxels, unit = robot.voxels, unit_for(radius_of(robot))
    grid = " × ".join(map(str, voxels.materials.shape))
    lines = [f"Grid   {grid}, with voxels of {voxels.size / unit.metres:.3g} {unit.name}"]
    for number, material, count in materials_in(voxels):
        words = [f"modulus {material.youngs_modulus:,.6g} Pa"]
        words += [f"amplitude {material.amplitude:.3g}", f"phase {material.phase:.3g}"] * bool(
            material.amplitude
        )
        lines.append(f"{count:>6,} of material {number}, {material.name}: {', '.join(words)}")
    brain = f"none; its muscles follow a clock of {robot.clock_hz:.3g} Hz"
    if robot.neurons:
        brain = f"one network in every voxel, of {_brain(robot)}"
    body = f"{voxels.count:,} voxel{'s' * (voxels.count > 1)}, {size_text(robot)}, {voxels.box.mass:,.6g} kg"
    return [*lines, f"Body   {body}", f"Brain  {brain}"]


def _describe(robot: Robot, index: int) -> str:
    link = robot.links[index]
    shape = link.pieces[0].shape if len(link.pieces) == 1 else f"{len(link.pieces)} shapes within"
    words = [f"{shape} {' × '.join(f'{side:.3g}' for side in link.size)} m" if link.pieces else "no shape"]
    if index:
        joint = robot.joints[index - 1]
        words.append(f"hinge about {joint.label}" if joint.is_hinge else f"{joint.label} joint")
    words += ["sensor"] * link.sensor + [f"stiffness {link.stiffness:.2g}"] * (link.stiffness != 1)
    return f"{link.name}: {', '.join(words)}"


def _brain(robot: Robot) -> str:
    kinds = Counter(re.split("[-+]", neuron.kind.removeprefix("voxel-"))[0] for neuron in robot.neurons)
    listed = ", ".join(f"{count} {kind}" for kind, count in kinds.items())
    clock = f", a clock of {robot.clock_hz:.3g} Hz" if robot.clock_hz else ""
    synapses = sum(len(neuron.weights) for neuron in robot.neurons)
    return f"{len(robot.neurons)} neurons ({listed}), {synapses} synapses{clock}"
