"""Changes to a body. Each returns the child, or None where it would break a rule."""

from collections.abc import Callable
from dataclasses import replace

from numpy.random import Generator

from morpho.genome.body import Link, as_tree, intersects_itself, sensing_links
from morpho.genome.brain import Weights, hidden_count, random_brain, random_weights
from morpho.genome.genome import Genome
from morpho.genome.growth import open_faces, random_link, random_size, random_stiffness
from morpho.genome.sequences import pick, pick_by_odds, with_item, without_item
from morpho.genome.settings import GenomeSettings


def remove_sensor(genome: Genome, settings: GenomeSettings, rng: Generator) -> Genome | None:
    sensors = sensing_links(genome.body)
    if len(sensors) == 1:
        return None
    return _with_sensor_weights(genome, pick(sensors, rng), ())


def add_sensor(genome: Genome, settings: GenomeSettings, rng: Generator) -> Genome | None:
    plain = [index for index, link in enumerate(genome.body) if not link.sensor]
    if not plain:
        return None
    weights = random_weights(hidden_count(genome.brain), settings, rng)
    return _with_sensor_weights(genome, pick(plain, rng), weights)


def add_links(genome: Genome, settings: GenomeSettings, rng: Generator) -> Genome | None:
    count = pick_by_odds(range(1, len(settings.added_links_odds) + 1), settings.added_links_odds, rng)
    body = genome.body
    for _ in range(count):
        body += (random_link(open_faces(body), settings, rng),)
    if len(body) > settings.max_links or intersects_itself(body):
        return None
    return Genome(body, genome.brain + random_brain(body[-count:], hidden_count(genome.brain), settings, rng))


def remove_link(genome: Genome, settings: GenomeSettings, rng: Generator) -> Genome | None:
    leaf = pick([link for link, children in as_tree(genome.body).out_degree if children == 0], rng)
    body = tuple(_renumbered(link, leaf) for link in without_item(genome.body, leaf))
    if len(body) == 1 or not sensing_links(body):
        return None
    return Genome(body, without_item(genome.brain, leaf))


def resize_link(genome: Genome, settings: GenomeSettings, rng: Generator) -> Genome | None:
    index = pick(range(len(genome.body)), rng)
    body = with_item(genome.body, index, replace(genome.body[index], size=random_size(settings, rng)))
    return None if intersects_itself(body) else Genome(body, genome.brain)


def change_stiffness(genome: Genome, settings: GenomeSettings, rng: Generator) -> Genome | None:
    index = pick(range(len(genome.body)), rng)
    link = replace(genome.body[index], stiffness=random_stiffness(settings, rng))
    return Genome(with_item(genome.body, index, link), genome.brain)


BODY_MUTATIONS: dict[str, Callable[[Genome, GenomeSettings, Generator], Genome | None]] = {
    "remove-sensor": remove_sensor,
    "add-sensor": add_sensor,
    "add-links": add_links,
    "remove-link": remove_link,
    "resize-link": resize_link,
    "change-stiffness": change_stiffness,
}


def _with_sensor_weights(genome: Genome, index: int, weights: Weights) -> Genome:
    return Genome(
        with_item(genome.body, index, replace(genome.body[index], sensor=bool(weights))),
        with_item(genome.brain, index, replace(genome.brain[index], from_sensor=weights)),
    )


def _renumbered(link: Link, removed: int) -> Link:
    if link.attachment is None or link.attachment.parent < removed:
        return link
    return replace(link, attachment=replace(link.attachment, parent=link.attachment.parent - 1))
