"""A mutation of your own, beside the tree encoding's: scale the whole body."""

from dataclasses import replace

import morpho


def scale_body(genome, rng):
    factor = rng.uniform(0.8, 1.25)
    body = tuple(replace(link, size=tuple(factor * side for side in link.size)) for link in genome.body)
    is_in_range = all(1 <= side <= 4 for link in body for side in link.size)
    return replace(genome, body=body) if is_in_range else None  # None aborts the mutation


class ScalingTree(morpho.Tree):
    """As a class it has a name: `morpho search --import examples/own_mutation.py --encoding scaling-tree`."""

    mutations = (morpho.Mutation(scale_body, chance=0.25),)


if __name__ == "__main__":
    run = morpho.evolve(
        encoding=morpho.Tree([morpho.Mutation(scale_body, chance=0.25)]), generations=15, seed=1
    )
    history = run.history()
    print(history[history.mutation == "scale-body"].fate.value_counts())
