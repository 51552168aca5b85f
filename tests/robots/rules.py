"""The body rules, checked with arithmetic that shares nothing with the source."""

from itertools import combinations

import numpy as np

from morpho.robots.trees.development import develop


def branch(body, index):
    """The faces crossed on the way from a link to the root."""
    place = body[index].attachment
    return [] if place is None else [place.face, *branch(body, place.parent)]


def assert_legal(genome):
    body = genome.body
    robot = develop(genome, [1.0] * len(body))
    centres = np.array([link.centre for link in robot.links])
    sizes = np.array([link.size for link in robot.links])
    low, high = centres - sizes / 2, centres + sizes / 2

    assert 2 <= len(body) <= 64
    assert ((sizes >= 1) & (sizes <= 4)).all()
    assert any(link.sensor for link in body)
    assert len({(link.attachment.parent, link.attachment.face) for link in body[1:]}) == len(body) - 1
    for first, second in combinations(range(len(body)), 2):
        assert (np.minimum(high[first], high[second]) - np.maximum(low[first], low[second])).min() < 1e-8

    for index, link in enumerate(body[1:], 1):
        faces, parent = set(branch(body, index)), link.attachment.parent
        assert "-z" not in faces
        assert not {"+x", "-x"} <= faces
        assert not {"+y", "-y"} <= faces
        normal = np.eye(3)["xyz".index(link.attachment.face[1])] * int(link.attachment.face[0] + "1")
        anchor = robot.joints[index - 1].anchor
        np.testing.assert_allclose(anchor, centres[parent] + normal * sizes[parent] / 2, atol=1e-9)
        np.testing.assert_allclose(anchor, centres[index] - normal * sizes[index] / 2, atol=1e-9)

    hidden = len(genome.brain[1].to_motor)
    assert hidden >= 1
    for index, (link, wiring) in enumerate(zip(body, genome.brain, strict=True)):
        assert len(wiring.from_sensor) == hidden * link.sensor
        assert len(wiring.to_motor) == hidden * (index > 0)
        assert all(-1 <= weight <= 1 for weight in wiring.from_sensor + wiring.to_motor)
