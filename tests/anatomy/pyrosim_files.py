"""Small ludobots files, laid out as pyrosim writes them."""

from functools import partial
from unittest.mock import patch

from morpho.support.quiet_pybullet import pybullet
from morpho.support.silence import silenced
from morpho.views.camera import studio
from scripts import plain_loop

PLAIN_NAMES = ("body.urdf", "brain.nndf")
BOX = '<box size="1 1 1" />'
LIMIT = '<limit effort="0.0" lower="-3.14159" upper="3.14159" velocity="0.0"/>'


def link(name, xyz, geometry=BOX, rpy="0 0 0", inertial_rpy=None):
    return f"""
    <link name="{name}">
        <inertial><origin xyz="{xyz}" rpy="{inertial_rpy or rpy}"/><mass value="1" />
            <inertia ixx="100" ixy="0" ixz="0" iyy="100" iyz="0" izz="100" /></inertial>
        <collision><origin xyz="{xyz}" rpy="{rpy}"/><geometry>{geometry}</geometry></collision>
    </link>"""


def joint(parent, child, xyz, kind="revolute", axis="0 1 0", rpy="0 0 0"):
    return f"""
    <joint name="{parent}_{child}" type="{kind}">
       <parent link="{parent}"/><child  link="{child}"/>
       <origin rpy="{rpy}" xyz="{xyz}" /><axis xyz="{axis}"/>{LIMIT}
    </joint>"""


def urdf(*elements):
    return f'<robot name = "robot">{"".join(elements)}\n</robot>'


def sdf(*models):
    return f"<sdf>{''.join(models)}\n</sdf>"


def model(pose, geometry="<box><size>1 1 1</size></box>", extra=""):
    inertia = "".join(f"<{name}>0.083</{name}>" for name in ("ixx", "iyy", "izz"))
    return f"""
    <model name="Box">{extra}
        <pose>{pose} </pose>
        <link name="Box">
            <inertial><mass>1.0</mass><inertia>{inertia}</inertia></inertial>
            <collision><geometry>{geometry}</geometry></collision>
        </link>
    </model>"""


def nndf(neurons, synapses):
    """A neuron is "hidden", "sensor LINK" or "motor JOINT"."""
    lines = []
    for name, neuron in enumerate(neurons):
        kind, _, part = neuron.partition(" ")
        place = {"sensor": f'linkName = "{part}"', "motor": f'jointName = "{part}"'}.get(kind, "")
        lines.append(f'<neuron name = "{name}" type = "{kind}" {place} />')
    lines += [
        f'<synapse sourceNeuronName = "{a}" targetNeuronName = "{b}" weight = "{w}" />'
        for a, b, w in synapses
    ]
    return "\n".join(["<neuralNetwork>", *lines, "</neuralNetwork>"])


BODY = urdf(
    link("Torso", "1.5 0.3 1.5"),
    joint("Torso", "Back Leg", "1 0.3 1"),
    link("Back Leg", "-0.5 0 -0.5"),
    joint("Torso", "FrontLeg", "2 0.3 1", "continuous"),
    link("FrontLeg", "0.5 0 -0.5"),
)
BRAIN = nndf(
    ["sensor Back Leg", "sensor FrontLeg", "motor Torso_Back Leg", "hidden", "motor Torso_FrontLeg"],
    [(0, 2, 0.9), (3, 2, -0.7), (1, 3, 1.4), (3, 3, -0.5), (2, 4, -1.1), (1, 4, 0.3)],
)


def plain_fitness(folder, steps=2000):
    """Score a folder's body.urdf, brain.nndf and scenery with the loop that imports nothing from morpho."""
    with studio() as client, silenced(), patch.object(plain_loop, "pybullet", _Connected(client)):
        return plain_loop.run(folder, steps)["fitness"]


class _Connected:
    """PyBullet, with every call going to one client."""

    def __init__(self, client):
        self._client = client

    def __getattr__(self, name):
        value = getattr(pybullet, name)
        return partial(value, physicsClientId=self._client) if callable(value) else value


def write(folder, body=BODY, brain=BRAIN, names=("body0.urdf", "brain12.nndf")):
    folder.mkdir(exist_ok=True)
    for name, text in zip(names, (body, brain), strict=True):
        (folder / name).unlink(missing_ok=True)
        if text is not None:
            (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder
