from morpho.analysis.curves import Curve, curves_chart


def drawn(fitnesses):
    [layer] = curves_chart({"only": Curve(list(range(len(fitnesses))), fitnesses)}, "Fitness")["layer"]
    return [(row["generation"], row["fitness"]) for row in layer["data"]["values"]]


def test_a_short_curve_keeps_every_point():
    assert drawn([1, 1, 2, 2]) == [(0, 1), (1, 1), (2, 2), (3, 2)]


def test_a_long_curve_keeps_only_its_ends_and_steps():
    assert drawn([1] * 30_001 + [2] * 29_999) == [(0, 1), (30_001, 2), (59_999, 2)]


def test_a_long_and_noisy_curve_is_thinned_but_keeps_its_extremes():
    fitnesses = [generation * 7919 % 101 for generation in range(60_000)]
    fitnesses[12_345], fitnesses[54_321] = -5, 500
    points = drawn(fitnesses)
    assert len(points) < 5000
    assert {(12_345, -5), (54_321, 500)} <= set(points)
