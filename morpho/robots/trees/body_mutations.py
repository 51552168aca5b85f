"""Changes to a body. Each returns the child, or None where it would break a rule."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from numpy.random import Generator

from morpho.anatomy.geometry import AXES, Vector
from morpho.robots.trees.body import (
    NORMALS,
    OPPOSITE,
    Attachment,
    Body,
    Link,
    attachments,
    intersects_itself,
    limb,
    sensing_links,
)
from morpho.robots.trees.brain import Weights, Wiring, hidden_count, random_weights, random_wiring
from morpho.robots.trees.genome import Genome
from morpho.robots.trees.growth import open_faces, random_link, random_size, random_stiffness
from morpho.robots.trees.sequences import pick, pick_by_odds, with_item, without_item
from morpho.robots.trees.settings import GenomeSettings


def remove_sensor(genome: Genome, settings: GenomeSettings, rng: Generator) -> Genome | None:
    """Take the touch sensor off one link, unless it is the last."""
    sensors = sensing_links(genome.body)
    if len(sensors) <= 1:
        return None
    return _with_sensor_weights(genome, pick(sensors, rng), ())


def add_sensor(genome: Genome, settings: GenomeSettings, rng: Generator) -> Genome | None:
    """Give one link a touch sensor."""
    plain = [index for index, link in enumerate(genome.body) if not link.sensor]
    if not plain:
        return None
    scale = settings.new_weight_scale * settings.feedback_scale
    weights = random_weights(hidden_count(genome.brain), settings, rng, scale)
    return _with_sensor_weights(genome, pick(plain, rng), weights)


def add_links(genome: Genome, settings: GenomeSettings, rng: Generator) -> Genome | None:
    """Grow one or more new links."""
    count = pick_by_odds(range(1, len(settings.added_links_odds) + 1), settings.added_links_odds, rng)
    body = genome.body
    for _ in range(count):
        if not (faces := open_faces(body)):
            return None
        body += (random_link(faces, settings, rng),)
    hidden, scale = hidden_count(genome.brain), settings.new_weight_scale
    if not _is_legal(body, settings):
        return None
    wirings = tuple(random_wiring(link.sensor, True, hidden, settings, rng, scale) for link in body[-count:])
    return replace(genome, body=body, brain=genome.brain + wirings)


def remove_link(genome: Genome, settings: GenomeSettings, rng: Generator) -> Genome | None:
    """Remove a link that has no children."""
    parents = {place.parent for place in attachments(genome.body).values()}
    leaf = pick([index for index in range(len(genome.body)) if index not in parents], rng)
    body = tuple(_renumbered(link, leaf) for link in without_item(genome.body, leaf))
    if len(body) == 1 or sensing_links(genome.body) == [leaf]:
        return None
    return replace(genome, body=body, brain=without_item(genome.brain, leaf))


def resize_link(genome: Genome, settings: GenomeSettings, rng: Generator) -> Genome | None:
    """Draw all three sides of one link again."""
    index = pick(range(len(genome.body)), rng)
    return _resized(genome, index, random_size(settings, rng))


def stretch_link(genome: Genome, settings: GenomeSettings, rng: Generator) -> Genome | None:
    """Change one side of one link by a small step."""
    index, axis = pick(range(len(genome.body)), rng), pick(range(3), rng)
    size = list(genome.body[index].size)
    side = rng.normal(size[axis], settings.small_step * (settings.max_side - settings.min_side))
    size[axis] = min(max(side, settings.min_side), settings.max_side)
    width, depth, height = size
    return _resized(genome, index, (width, depth, height))


def turn_axis(genome: Genome, settings: GenomeSettings, rng: Generator) -> Genome | None:
    """Give one joint another axis."""
    index, place = pick(list(attachments(genome.body).items()), rng)
    turned = replace(place, axis=pick([axis for axis in AXES if axis != place.axis], rng))
    return replace(genome, body=with_item(genome.body, index, replace(genome.body[index], attachment=turned)))


def mirror_limb(genome: Genome, settings: GenomeSettings, rng: Generator) -> Genome | None:
    """Copy a limb to the opposite face of its parent, to move with the original or against it."""
    body, brain, free = genome.body, genome.brain, open_faces(genome.body)
    places = attachments(body)
    bases = [index for index, place in places.items() if (place.parent, OPPOSITE[place.face]) in free]
    if not bases:
        return None
    base, phase = pick(bases, rng), pick((1, -1), rng)
    outward, copies = places[base].face, {places[base].parent: places[base].parent}
    for index in limb(genome.body, base):
        place, copies[index] = places[index], len(body)
        face = OPPOSITE[place.face] if place.face in (outward, OPPOSITE[outward]) else place.face
        # A mirror reverses every turn but that about its own normal.
        sign = phase if place.axis in outward else -phase
        offset = _scaled(place.offset, [1 - 2 * abs(along) for along in NORMALS[outward]])
        body += (
            replace(
                body[index], attachment=Attachment(copies[place.parent], face, place.axis, offset), name=""
            ),
        )
        to_motor = tuple(sign * weight for weight in brain[index].to_motor)
        silent = (0.0,) * len(to_motor)
        brain += (
            Wiring(silent if body[index].sensor else (), to_motor, silent if brain[index].from_angle else ()),
        )
    return replace(genome, body=body, brain=brain) if _is_legal(body, settings) else None


def change_stiffness(genome: Genome, settings: GenomeSettings, rng: Generator) -> Genome | None:
    """Draw one link's stiffness again."""
    index = pick(range(len(genome.body)), rng)
    link = replace(genome.body[index], stiffness=random_stiffness(settings, rng))
    return replace(genome, body=with_item(genome.body, index, link))


BODY_MUTATIONS: dict[str, Callable[[Genome, GenomeSettings, Generator], Genome | None]] = {
    "remove-sensor": remove_sensor,
    "add-sensor": add_sensor,
    "add-links": add_links,
    "remove-link": remove_link,
    "resize-link": resize_link,
    "change-stiffness": change_stiffness,
    "stretch-link": stretch_link,
    "turn-axis": turn_axis,
    "mirror-limb": mirror_limb,
}


def _is_legal(body: Body, settings: GenomeSettings) -> bool:
    return len(body) <= settings.max_links and not intersects_itself(body)


def _resized(genome: Genome, index: int, size: Vector) -> Genome | None:
    """Return the genome with one link resized. Its children keep their places on its faces."""
    factors = [new / old for new, old in zip(size, genome.body[index].size, strict=True)]
    body = tuple(
        replace(link, attachment=replace(place, offset=_scaled(place.offset, factors)))
        if (place := link.attachment) and place.parent == index
        else link
        for link in with_item(genome.body, index, replace(genome.body[index], size=size))
    )
    return None if body == genome.body or intersects_itself(body) else replace(genome, body=body)


def _scaled(offset: Vector, factors: Sequence[float]) -> Vector:
    (x, y, z), (along_x, along_y, along_z) = offset, factors
    return x * along_x + 0.0, y * along_y + 0.0, z * along_z + 0.0  # adding 0.0 turns -0.0 into 0.0


def _with_sensor_weights(genome: Genome, index: int, weights: Weights) -> Genome:
    return replace(
        genome,
        body=with_item(genome.body, index, replace(genome.body[index], sensor=bool(weights))),
        brain=with_item(genome.brain, index, replace(genome.brain[index], from_sensor=weights)),
    )


def _renumbered(link: Link, removed: int) -> Link:
    if link.attachment is None or link.attachment.parent < removed:
        return link
    return replace(link, attachment=replace(link.attachment, parent=link.attachment.parent - 1))
