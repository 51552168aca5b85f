"""The memory of a simulation. Every vector is along the ground's axes, and in float32.

A link's anchor is the place of its joint, or for the root its centre. Places are measured from the root's
centre, so they lose no digits as a robot travels. A robot with fewer links than its neighbours is padded
with links that have no mass and no parent.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from morpho.anatomy.geometry import Vector
from morpho.physics.engines.rigid.settings import MOST_LINKS, RigidWorld
from morpho.physics.simd.lanes import WIDTH, aligned_zeros
from morpho.physics.simd.records import record_type
from morpho.physics.terrain import Grid, grid_of

NO_LINK = -1
# Each corner of a box answers for the half edges and the quarter faces that meet in it.
FEATURES_OF_A_CORNER = 8
FEATURES = 8 * FEATURES_OF_A_CORNER
# A robot keeps no more contacts than this for each of its links. On flat ground it cannot have more.
CONTACTS_FOR_A_LINK = 12

ROBOTS = record_type(
    {
        "step": (),
        "inverse_mass": (),
        # The centre of mass moves by outside forces alone, so no error inside a robot can carry it along.
        "centre": (3, 2),  # each a sum, and what rounding has left out of it
        "velocity": (3,),
        "turn": (4,),  # the root's quaternion
        "spin": (3,),  # the root's
        "work": (2,),  # a sum, and what rounding has left out of it
        # What a step works out:
        "root_place": (3,),
        "root_velocity": (3,),
        "corners": (8, 3),  # of one link
        "root_factor": (7, 3),  # see `dynamics.factor_root`
        "root_speeds": (2, 3),  # these and the next are balanced velocities; see `dynamics`
        "joint_speeds": (MOST_LINKS,),
    },
    episodes=(np.int64, WIDTH),  # the number of each lane's episode
    link_counts=(np.int64, WIDTH),
    contact_counts=(np.int64, WIDTH),
    corner_lanes=(np.int64, 8),  # a bit for each lane in which each of those corners is a contact
    busy=np.int64,  # a bit for each lane that has an episode
    most_links=np.int64,  # in any busy lane
    most_contacts=np.int64,
)

LINK = record_type(
    {
        # At rest:
        "number": (),
        "parent": (),
        "is_padding": (),
        "mass": (),
        "moments": (3,),  # of inertia, about its own axes
        "halves": (3,),  # of its sides
        "margin": (),  # the gap at which a contact ends
        "rest_offset": (3,),  # from its parent's anchor to its own
        "rest_arm": (3,),  # from its anchor to its centre
        "rest_axis": (3,),
        "target_range": (2,),
        "stops": (2,),
        # Its joint:
        "rate": (),
        "impulse": (),  # of the motor and any stop
        "motor_impulse": (),
        # Where it is:
        "turn": (4,),
        "motion": (5, 3),  # see `kinematics.place_links`
        "axes": (3, 3),
        "offset": (3,),
        "arm": (3,),
        "axis": (3,),
        # What a step works out; see `dynamics` and `solver`:
        "subtree": (9, 3),
        "scale": (),
        "freedom": (2, 3),
        "reaction": (2, 3),
        "gain": (),
        "rates": (3,),  # that the motor asks for, and the least and the most that the stops allow
        "twist": (2, 3),
        # For each feature, the step at which it last was a contact, and its impulse then:
        "contact_steps": (FEATURES,),
        "contact_impulses": (FEATURES, 3),
        "footprints": (FEATURES, 2),  # the x and y at which each was last in the ground
    },
    # Sets, as bits:
    lineages=(np.int64, WIDTH),  # the links whose joints move it, in each lane
    lineage=np.int64,  # the same, in any busy lane
    parents=np.int64,  # in any busy lane
    present=np.int64,  # the busy lanes that have this link
)

# A slot holds one contact of each robot that has so many.
CONTACT = record_type(
    {
        "link": (),
        "point": (3,),
        "normal": (3,),
        "gap": (),
        "impulse": (3,),  # along two tangents and the normal
        "gains": (3,),  # the impulse that a unit of speed calls for, along each of those
        "couplings": (2,),  # the speeds along the tangents that a unit of normal impulse gives
        "least_speed": (),  # along the normal
    },
    features=(np.int64, WIDTH),
    lineage=np.int64,
)

# One constraint's response to a unit impulse, in balanced velocities.
ROW = record_type({"root": (2, 3), "joints": (MOST_LINKS,)})

Records = NDArray[np.void]


class Conditions(NamedTuple):
    """Holds the settings that a step reads."""

    step_seconds: np.float32
    gravity: Vector
    drag: np.float32
    friction: np.float32
    is_coulomb: bool
    motor_range: np.float32
    most_impulse: np.float32  # of a motor, in a step
    iterations: int
    has_blocks: bool
    grid: Grid


class Simulation(NamedTuple):
    """Holds a robot in each lane."""

    conditions: Conditions
    robots: Records  # just one record
    links: Records
    contacts: Records
    motor_rows: Records  # one for each link
    contact_rows: Records  # three for each contact
    found: NDArray[np.float64]  # (FEATURES, 7) the gap, point and normal of each that one link has on blocks


def empty_simulation(world: RigidWorld, links: int) -> Simulation:
    """Return a simulation with idle lanes, which has room for robots of so many links."""
    x, y, z = map(np.float32, world.gravity_vector)
    conditions = Conditions(
        step_seconds=np.float32(1 / world.steps_per_second),
        gravity=(x, y, z),  # type: ignore[arg-type]
        drag=np.float32(world.air_drag),
        friction=np.float32(world.link_friction * world.ground_friction),
        is_coulomb=world.sliding_friction == "coulomb",
        motor_range=np.float32(world.motor_range),
        most_impulse=np.float32(world.motor_torque / world.steps_per_second),
        iterations=world.solver_iterations,
        has_blocks=world.has_blocks,
        grid=grid_of(world),
    )
    slots = CONTACTS_FOR_A_LINK * links
    return Simulation(
        conditions,
        robots=aligned_zeros(1, ROBOTS),
        links=aligned_zeros(links, LINK),
        contacts=aligned_zeros(slots, CONTACT),
        motor_rows=aligned_zeros(links, ROW),
        contact_rows=aligned_zeros(3 * slots, ROW),
        found=np.zeros((FEATURES, 7)),
    )
