import numpy as np
from hypothesis import given

from morpho.physics.neurons import build_network, think
from morpho.robots.trees.development import develop
from tests.helpers import SEEDS, grown, robot_settings


@given(SEEDS)
def test_a_brain_is_two_tanh_layers_without_bias(seed):
    genome = grown(seed)
    links = len(genome.body)
    touching = np.random.default_rng(seed).random(links) < 0.5
    network, outputs = build_network(develop(genome, [1.0] * links), robot_settings()), np.zeros(links - 1)
    assert think(network, touching, 1, outputs)

    sensing = [index for index, link in enumerate(genome.body) if link.sensor]
    hidden = np.tanh(
        np.where(touching[sensing], 1, -1) @ [genome.brain[index].from_sensor for index in sensing]
    )
    np.testing.assert_allclose(outputs, np.tanh([wiring.to_motor for wiring in genome.brain[1:]] @ hidden))
    assert not think(network, touching, 1, outputs)
