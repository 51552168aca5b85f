"""Reading and writing the objects of a ludobots world.sdf. The user's file itself never reaches PyBullet."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from html import escape
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement

from morpho.anatomy.chassis import Collider, Frame, Prop, Scenery
from morpho.anatomy.formats.numbers import spaced
from morpho.anatomy.formats.urdf import collision_filter, inertia_entries, measures
from morpho.anatomy.formats.urdf_reader import read_frame, read_part
from morpho.anatomy.formats.xml_reading import NO_ELEMENT, numbers, optional, reading, within
from morpho.anatomy.imported import check_scenery


def read_props(path: Path) -> tuple[Prop, ...]:
    """Read the objects of an SDF world, or raise MorphoError."""
    with reading(path, "sdf") as root:
        world = next(root.iterfind("world"), root)
        props = tuple(map(_prop, world.findall("model")))
        check_scenery(Scenery(props=props))
    return props


def world_sdf(props: Sequence[Prop]) -> str:
    """Return the SDF text of a world with these objects.

    The PyBullet engine loads this same text, so an exported world is the one that the robot was scored in.
    """
    return f'<sdf version="1.6">\n<world name="world">{"".join(map(_model, props))}\n</world>\n</sdf>\n'


def _prop(model: Element) -> Prop:
    with within(model):
        links = model.findall("link")
        if len(links) != 1:
            raise ValueError(f"there are {len(links)} links; morpho takes objects of exactly one")
        _respell_as_urdf(model)
        part = read_part(links[0])
        # PyBullet takes only a 1 for static, and not "true". It also ignores the pose of a model's one link.
        is_static = optional(model, "static").get("value") == "1"
        return Prop(read_frame(model), replace(part, mass=0.0) if is_static else part)


def _respell_as_urdf(model: Element) -> None:
    """Put the values that SDF keeps as text into the attributes where a URDF has them."""
    for element in list(model.iter()):
        for inner in element:
            if text := (inner.text or "").strip():
                element.set(inner.tag, text)
                inner.set("value", text)
        if optional(element, "pose") is not NO_ELEMENT:
            pose = numbers(element, "pose", 6)
            SubElement(element, "origin", xyz=spaced(pose[:3]), rpy=spaced(pose[3:]))


def _model(prop: Prop) -> str:
    part, name = prop.part, escape(prop.part.name)
    surface = dict(part.contact) | ({} if part.friction is None else {"lateral_friction": part.friction})
    contact = f"\n      <contact>{_tags(surface)}</contact>" if surface else ""
    shapes = "".join(_shape(collider, index) for index, collider in enumerate(part.colliders))
    return f"""
  <model name="{name}">
    {_pose(prop.pose)}
    <link name="{name}">{contact}
      <inertial>
        {_pose(part.inertial)}
        <mass>{part.mass!r}</mass>
        <inertia>{_tags(inertia_entries(part))}</inertia>
      </inertial>{shapes}
    </link>
  </model>"""


def _shape(collider: Collider, index: int) -> str:
    shape = collider.shape
    inside = f"{_pose(collider.frame)}<geometry><{shape}>{_tags(measures(collider))}</{shape}></geometry>"
    return f"""
      <visual name="visual{index}">{inside}</visual>
      <collision name="collision{index}"{collision_filter(collider)}>{inside}</collision>"""


def _pose(frame: Frame) -> str:
    return f"<pose>{spaced((*frame.xyz, *frame.rpy))}</pose>"


def _tags(values: Mapping[str, object]) -> str:
    return "".join(f"<{name}>{value}</{name}>" for name, value in values.items())
