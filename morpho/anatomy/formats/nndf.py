"""Reading and writing brains as NNDF, the network format of the ludobots course's pyrosim library."""

from dataclasses import replace
from pathlib import Path
from typing import Any, get_args
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from morpho.anatomy.chassis import Chassis
from morpho.anatomy.formats.xml_reading import attribute, number, numbers, reading, within
from morpho.anatomy.imported import Imported, check_imported
from morpho.anatomy.robot import Neuron, Robot, SignalName
from morpho.support.errors import note, one_of

_PYROSIM_KINDS = ("sensor", "hidden", "motor")


def kinds_unknown_to_pyrosim(robot: Robot) -> list[str]:
    """Return the kinds of neuron in this robot's brain that pyrosim cannot run."""
    return sorted({neuron.kind for neuron in robot.neurons} - set(_PYROSIM_KINDS))


def brain_nndf(robot: Robot) -> str:
    """Return the NNDF text of a robot's brain."""
    root = Element("neuralNetwork")
    for index, neuron in enumerate(robot.neurons):
        element = SubElement(root, "neuron", name=str(index), type=neuron.kind)
        if neuron.kind == "sensor":
            element.set("linkName", robot.links[neuron.part].name)
        elif neuron.kind in ("motor", "angle"):
            element.set("jointName", robot.joints[neuron.part].name)
        elif neuron.kind in ("clock-sine", "clock-cosine"):
            element.set("hertz", repr(robot.clock_hz))
        elif neuron.kind in ("bearing-x", "bearing-y"):
            element.set("goal", " ".join(map(repr, robot.goal)))
    for index, neuron in enumerate(robot.neurons):
        for source, weight in zip(neuron.sources, neuron.weights, strict=True):
            SubElement(
                root,
                "synapse",
                sourceNeuronName=str(source),
                targetNeuronName=str(index),
                weight=repr(weight),
            )
    indent(root)  # pyrosim reads one element a line
    return tostring(root, encoding="unicode") + "\n"


def read_nndf(path: Path, body: Chassis) -> Imported:
    """Read a brain and connect it to `body`, or raise MorphoError.

    As in pyrosim, a repeated neuron or synapse keeps its first position and its last value.
    """
    links = {part.name: index for index, part in enumerate(body)}
    joints = {part.mount.name: index - 1 for index, part in enumerate(body) if part.mount}
    with reading(path, "neuralNetwork") as root:
        neurons, rates = dict[str, Neuron](), set[float]()
        for element in root:
            if one_of(element.tag, ("neuron", "synapse"), "element") == "neuron":
                with within(element):
                    neurons[attribute(element, "name")] = neuron = _neuron(element, links, joints)
                    rates.update(numbers(element, "hertz", 1) if "clock" in neuron.kind else [])
        if len(rates) > 1:
            raise ValueError("its clocks have different rates; give them all the same hertz")
        places = {name: place for place, name in enumerate(neurons)}
        inputs: dict[str, dict[int, float]] = {name: {} for name in neurons}
        dangling_synapses = 0
        for element in root.iterfind("synapse"):
            with within(element):
                target, weight = attribute(element, "targetNeuronName"), number(element, "weight")
                dangling_synapses += target not in neurons
                if target in neurons and not neurons[target].is_input:
                    inputs[target][
                        places[one_of(attribute(element, "sourceNeuronName"), places, "neuron")]
                    ] = weight
        wired = (
            replace(neuron, sources=tuple(inputs[name]), weights=tuple(inputs[name].values()))
            for name, neuron in neurons.items()
        )
        imported = check_imported(Imported(body, tuple(wired), max(rates, default=0.0)))
    if dangling_synapses:
        note(f"{path}: {dangling_synapses} of its synapses lead to no neuron, and do nothing, as in pyrosim")
    return imported


def _neuron(element: Element, links: dict[str, int], joints: dict[str, int]) -> Neuron:
    kinds = (*_PYROSIM_KINDS, "angle", *get_args(SignalName))
    kind: Any = one_of(attribute(element, "type").strip().lower(), kinds, "neuron type")
    if kind == "sensor":
        return Neuron(kind, links[one_of(attribute(element, "linkName"), links, "link in the body named")])
    if kind in ("motor", "angle"):
        return Neuron(
            kind, joints[one_of(attribute(element, "jointName"), joints, "joint in the body named")]
        )
    return Neuron(kind)
