"""Brains as NNDF, the neural network format of the ludobots course's pyrosim library."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from morpho.genome.robot import Robot


def kinds_unknown_to_pyrosim(robot: Robot) -> list[str]:
    return sorted({neuron.kind for neuron in robot.neurons} - {"sensor", "hidden", "motor"})


def brain_nndf(robot: Robot) -> str:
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
