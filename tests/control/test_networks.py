import numpy as np
import pytest
from gymnasium.spaces import Box, Discrete
from scipy.special import expit

from morpho.control.networks import Layout, Network
from morpho.control.settings import ControlSettings

RANGE = Box(np.float64([-1, 2]), np.float64([1, 6]), dtype=np.float64)


def built(inputs, outputs, genes, **settings):
    layout = Layout(ControlSettings(env="any", **settings), inputs, outputs)
    return layout, Network(tuple(genes(layout.genes)), (0.5,) * inputs, (2.0,) * inputs)


@pytest.mark.parametrize(("activation", "function"), [("relu", lambda x: x.clip(0)), ("tanh", np.tanh)])
@pytest.mark.parametrize(("actions", "outputs"), [(RANGE, 2), (Discrete(3, start=5), 3), (Discrete(2), 1)])
def test_a_feed_forward_network_is_its_matrices(activation, function, actions, outputs):
    rng = np.random.default_rng(0)
    layout, network = built(
        4, outputs, lambda n: rng.normal(size=n), hidden_layers=(10, 7), activation=activation
    )
    act, (first, second, third) = layout.policy(network, actions), np.split(network.genes, [50, 127])
    chosen = set()
    for observation in rng.normal(0, 5, (50, 4)):
        values = function(first.reshape(10, 5) @ np.append((observation - 0.5) / 2, 1))
        values = third.reshape(-1, 8) @ np.append(function(second.reshape(7, 11) @ np.append(values, 1)), 1)
        expected = {1: int(expit(values[0]) > 0.5), 3: 5 + values.argmax()}.get(outputs)
        assert act(observation) == pytest.approx(
            [0, 4] + np.tanh(values) * [1, 2] if outputs == 2 else expected
        )
        chosen.add(str(act(observation)))
    assert len(chosen) > 1


@pytest.mark.parametrize(("actions", "outputs"), [(Discrete(3, start=5), 3), (Discrete(2, start=5), 1)])
def test_a_linear_choice_takes_the_highest_output(actions, outputs):
    rng = np.random.default_rng(0)
    layout, network = built(4, outputs, lambda n: rng.normal(size=n))
    for observation in rng.normal(0, 5, (50, 4)):
        values = np.reshape(network.genes, (outputs, 5)) @ np.append((observation - 0.5) / 2, 1)
        assert layout.policy(network, actions)(observation) == 5 + (
            values.argmax() if outputs > 1 else values[0] > 0
        )


def test_a_ctrnn_follows_its_equation_and_starts_each_episode_at_rest():
    rng = np.random.default_rng(1)
    layout, network = built(3, 2, rng.random, network="ctrnn", neurons=6)
    genes = np.reshape(network.genes, (6, 9))
    weights, biases, times, gains = (
        6 * genes[:, :6] - 3,
        6 * genes[:, 6] - 3,
        0.05 + 0.9 * genes[:, 7],
        2 * genes[:, 8] - 1,
    )
    for _ in range(2):
        act, states = layout.policy(network, RANGE), np.zeros(6)
        for observation in rng.normal(size=(20, 3)):
            inputs = np.pad((observation - 0.5) / 2, (0, 3))
            states += 0.1 * (-states + inputs + weights @ expit(gains * (states + biases))) / times
            assert act(observation) == pytest.approx([-1, 2] + expit(gains * (states + biases))[-2:] * [2, 4])
