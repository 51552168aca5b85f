"""The rules by which links are added to a body."""

from collections.abc import Sequence
from dataclasses import replace

from numpy.random import Generator

from morpho.anatomy.geometry import AXES, Vector
from morpho.robots.trees.body import (
    OPPOSITE,
    Attachment,
    Body,
    Face,
    Link,
    attachments,
    branches,
    intersects_itself,
)
from morpho.robots.trees.sequences import pick, with_item
from morpho.robots.trees.settings import GenomeSettings
from morpho.support.errors import MorphoError

GROWTH_FACES: tuple[Face, ...] = ("+x", "-x", "+y", "-y", "+z")
_TRIES_PER_LINK = 200
_TRIES_PER_BODY = 20


def random_size(settings: GenomeSettings, rng: Generator) -> Vector:
    """Return the three sides of a random link."""
    width, depth, height = rng.uniform(settings.min_side, settings.max_side, 3).tolist()
    return width, depth, height


def random_stiffness(settings: GenomeSettings, rng: Generator) -> float:
    """Return a stiffness that is log-uniform about 1. Rigid runs draw nothing, and get 1."""
    return float(settings.stiffness_span ** rng.uniform(-0.5, 0.5)) if settings.has_stiffness else 1.0


def open_faces(body: Body, max_depth: int | None = None) -> list[tuple[int, Face]]:
    """Return each (link, face) that may take a child: unused, not -z, and not back along its branch."""
    used = {(place.parent, place.face) for place in attachments(body).values()}
    return [
        (link, face)
        for link, branch in enumerate(branches(body))
        if max_depth is None or len(branch) < max_depth
        for face in GROWTH_FACES
        if (link, face) not in used and OPPOSITE[face] not in branch
    ]


def random_link(faces: Sequence[tuple[int, Face]], settings: GenomeSettings, rng: Generator) -> Link:
    """Return a new link on one of `faces`. It may intersect the body, so check before keeping it."""
    return _draw_link(Attachment(*pick(faces, rng), axis=pick(AXES, rng)), settings, rng)


def random_body(settings: GenomeSettings, rng: Generator) -> Body:
    """Grow a random body that has at least one sensor."""
    # The size is drawn once, so that crowded bodies starting over do not make small ones likelier.
    size = int(rng.integers(settings.min_initial_links, settings.max_initial_links, endpoint=True))
    for _ in range(_TRIES_PER_BODY):
        if body := _grow(size, settings, rng):
            return body
    raise MorphoError(
        f"{size} links do not fit within max_depth={settings.max_depth}; "
        "raise max_depth or lower max_initial_links"
    )


def _draw_link(attachment: Attachment | None, settings: GenomeSettings, rng: Generator) -> Link:
    size, sensor = random_size(settings, rng), rng.random() < settings.sensor_chance
    return Link(size, sensor, attachment, random_stiffness(settings, rng))


def _grow(size: int, settings: GenomeSettings, rng: Generator) -> Body | None:
    body: Body = (_draw_link(None, settings, rng),)
    while len(body) < size:
        link = _fitting_link(body, settings, rng)
        if link is None:
            return None
        body += (link,)
        if _has_no_sensor(body) and len(branches(body)[-1]) == settings.max_depth:
            body = with_item(body, len(body) - 1, replace(link, sensor=True))
    if _has_no_sensor(body):
        chosen = pick(range(size), rng)
        body = with_item(body, chosen, replace(body[chosen], sensor=True))
    return body


def _fitting_link(body: Body, settings: GenomeSettings, rng: Generator) -> Link | None:
    faces = open_faces(body, settings.max_depth)
    for _ in range(_TRIES_PER_LINK if faces else 0):
        link = random_link(faces, settings, rng)
        if not intersects_itself((*body, link)):
            return link
    return None


def _has_no_sensor(body: Body) -> bool:
    return not any(link.sensor for link in body)
