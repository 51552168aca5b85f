"""Refusing a setting that the user gave and nothing would read, lest they believe that it had counted."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass

from morpho.anatomy.chassis import NO_SCENERY
from morpho.anatomy.imported import Imported
from morpho.control.settings import ControlRun
from morpho.evolution.settings import SearchSettings
from morpho.physics.world import SoftMechanics
from morpho.robots.encodings.tree.genome import AnyGenome
from morpho.robots.encodings.tree.settings import BodySettings, MutationSettings
from morpho.robots.encodings.weights import is_blank
from morpho.settings.layering import Settings
from morpho.settings.presets import preset_for
from morpho.support.errors import MorphoError

# Whether it holds, the settings that are then unread, and why.
_Rule = tuple[bool, Collection[str], str]

_CMA = ("cma-es", "cma-restarts")
_NEVER_MUTATE = (*_CMA, "random")
_DRAW_NEWCOMERS = ("afpo", "map-elites", "random")  # even in a search that starts from a robot
_BODY_CURVE = ("body_chance", "body_chance_end", "body_chance_power")
_BODY_ODDS = [name for name in MutationSettings.model_fields if name.endswith("_odds")]
_FIRST_BODIES = ("min_initial_links", "max_initial_links", "max_depth")
_HIDDEN_CHANGES = ("hidden_change_chance", "hidden_add_chance")


@dataclass(frozen=True)
class Job:
    """A search, or the episodes of one robot, with the names of the settings that the user gave for it."""

    given: Collection[str]
    settings: SearchSettings
    genome: object = None  # the robot that is run, or that the search starts from


def refuse_unread_settings(jobs: Sequence[Job]) -> None:
    """Raise MorphoError if none of the jobs reads a setting that was given at other than its default."""
    unread = [unread_settings(job.settings, job.genome) for job in jobs]
    read = {
        name
        for job, reasons in zip(jobs, unread, strict=True)
        for name in type(job.settings).model_fields.keys() - reasons.keys()
    }
    for job, reasons in zip(jobs, unread, strict=True):
        for name in job.given:
            if name in reasons and name not in read and not _is_default(job.settings, name):
                raise MorphoError(f"{name} would change nothing, because {reasons[name]}; leave it out")


def unread_settings(settings: SearchSettings, genome: object = None) -> dict[str, str]:
    """Return the names of the settings that nothing reads, each with the reason."""
    rules = list(_search_rules(settings, has_founder=genome is not None))
    if isinstance(settings, ControlRun):
        rules += _controller_rules(settings)
    if isinstance(settings, Settings):
        robot = genome if isinstance(genome, AnyGenome) else None
        rules += [*_episode_rules(settings, robot), *_breeding_rules(settings, robot)]
        rules += _imported_rules(settings, robot) if isinstance(robot, Imported) else []
    return {name: reason for holds, names, reason in rules if holds for name in names}


def _is_default(settings: SearchSettings, name: str) -> bool:
    plain = type(settings).model_fields[name].default
    chosen = preset_for(settings.algorithm, getattr(settings, "task", None)).get(name, plain)
    return getattr(settings, name) in (plain, chosen)


def _only_for(algorithms: Sequence[str], names: Collection[str], settings: SearchSettings) -> _Rule:
    reason = f"it is for {' and '.join(algorithms)}, and the algorithm is {settings.algorithm}"
    return settings.algorithm not in algorithms, names, reason


def _search_rules(settings: SearchSettings, has_founder: bool) -> Iterator[_Rule]:
    yield _only_for(_CMA, ["cma_spread"], settings)
    yield _only_for(["genetic"], ["survivors", "parent_selection", "crossover"], settings)
    yield _only_for(["afpo"], ["reset_age_on_body_change"], settings)
    yield _only_for(["halving"], ["halving_lineages"], settings)
    yield _only_for(["halving", "map-elites"], ["scouting_share"], settings)
    yield (
        settings.algorithm == "halving" and has_founder,
        ["scouting_share"],
        "a search --from has no scouting",
    )


def _controller_rules(settings: ControlRun) -> Iterable[_Rule]:
    is_ctrnn, mutation = (
        settings.network == "ctrnn",
        ["mutation", "mutation_rate", "mutation_scale", "by_neuron"],
    )
    return [
        (not settings.hidden_layers, ["activation"], "the network has no hidden_layers"),
        (is_ctrnn, ["hidden_layers", "activation"], "the network is a ctrnn"),
        (not is_ctrnn, ["neurons"], "it is for network=ctrnn, and a feed-forward one has hidden_layers"),
        (settings.mutation == "redraw", ["mutation_scale"], "the mutation is redraw"),
        (settings.algorithm in _NEVER_MUTATE, mutation, f"{settings.algorithm} makes no mutations"),
        (True, ["reset_age_on_body_change"], "a controller has no body"),
    ]


def _episode_rules(settings: Settings, robot: AnyGenome | None) -> Iterable[_Rule]:
    scenery = robot.scenery if isinstance(robot, Imported) else NO_SCENERY
    # On any engine, the stock ground takes the place of a robot's own.
    has_one_ground = settings.engine != "pybullet" and not scenery.ground
    terrain, task = f"the terrain is {settings.terrain}", f"the task is {settings.task}"
    soft_only = [*SoftMechanics.model_fields, "stiffness_span", "change_stiffness_odds"]
    return [
        (not settings.is_soft, soft_only, f"it is for soft robots, and the engine is {settings.engine}"),
        (settings.is_soft, ["motor_torque"], "a soft robot has muscles, whose strength is muscle_strain"),
        (settings.is_soft, ["link_mass"], "a soft robot's mass comes from its density"),
        (has_one_ground, ["stock_ground"], f"the engine is {settings.engine}"),
        (not scenery.props, ["world_objects"], "the robot has no world.sdf with objects in it"),
        (settings.has_blocks, ["stock_ground"], terrain),
        (not settings.has_blocks, ["block_side", "block_height"], terrain),
        (settings.terrain != "rough", ["terrain_seed"], terrain),
        (settings.terrain != "slope", ["slope_degrees"], terrain),
        (settings.task != "steer", ["targets"], task),
        ((settings.task, settings.terrain) == ("steer", "flat"), ["target"], "steer goes to its `targets`"),
        (settings.task != "efficiency", ["resting_power"], task),
        (settings.task != "custom", ["fitness_name"], task),
    ]


def _breeding_rules(settings: Settings, founder: AnyGenome | None) -> Iterable[_Rule]:
    algorithm, only = settings.algorithm, f"only the {settings.mutate} evolves"
    has_clock = settings.clock_input or bool(founder and founder.clock_hz)
    stops_midway = settings.task in ("reach", "travel")
    takes_small_steps = has_clock or settings.small_step_chance or settings.stretch_link_odds
    # Each end of the order of these settings may have to move just to make room for the other.
    grows_no_first_bodies = (
        founder is not None
        and not (algorithm in _DRAW_NEWCOMERS and settings.mutate == "both")
        and settings.max_links >= BodySettings().max_initial_links
    )
    adds_no_links = (
        settings.mutate == "brain" or algorithm in _NEVER_MUTATE
    ) and settings.max_initial_links <= BodySettings().max_links
    draws_brains = algorithm in _DRAW_NEWCOMERS and settings.mutate != "body"
    keeps_brain = founder is not None and not is_blank(founder)
    keeps_body = founder is not None and (settings.mutate == "brain" or algorithm in _CMA)
    brain_mutations = [*_HIDDEN_CHANGES, "clock_change_chance", "small_step_chance"]
    mutations = MutationSettings.model_fields.keys() - {"mutate"}
    return [
        _only_for(["map-elites"], ["height_bin"], settings),
        (not stops_midway, ["catch_up"], f"{settings.task} stops no episode midway"),
        (
            not stops_midway and settings.episodes == 1,
            ["early_stopping"],
            "there is no later episode to skip",
        ),
        (not takes_small_steps, ["small_step"], "small_step_chance and stretch_link_odds are 0"),
        (grows_no_first_bodies, _FIRST_BODIES, "the search starts from a robot, and grows no random ones"),
        (adds_no_links, ["max_links"], "no mutation here adds links"),
        (not settings.early_stopping, ["catch_up"], "early_stopping is off"),
        (algorithm == "genetic", ["early_stopping", "catch_up"], "genetic scores every child in full"),
        (not has_clock, ["min_clock_hz", "max_clock_hz", "clock_change_chance"], "clock_input is off"),
        (bool(settings.body_schedule), _BODY_CURVE, "body_schedule replaces it"),
        (settings.mutate != "both", [*_BODY_CURVE, "body_schedule"], only),
        (settings.mutate == "brain", [*_BODY_ODDS, "new_weight_scale", "reset_age_on_body_change"], only),
        (settings.mutate == "body", brain_mutations, only),
        (keeps_body, BodySettings.model_fields, "the search keeps the body that it starts from"),
        (
            keeps_brain and (isinstance(founder, Imported) or not draws_brains),
            ["hidden_neurons"],
            "the robot to start from has a brain already",
        ),
        (algorithm in _NEVER_MUTATE, mutations, f"{algorithm} makes no mutations"),
    ]


def _imported_rules(settings: Settings, robot: Imported) -> Iterable[_Rule]:
    # MuJoCo has one friction for all links, which the file's must match.
    has_own_frictions = settings.engine == "pybullet" and all(
        part.friction is not None for part in robot.body
    )
    return [
        (True, ["link_mass"], "a URDF gives each link its own mass"),
        (has_own_frictions, ["link_friction"], "this URDF gives each link its own friction"),
        (True, _HIDDEN_CHANGES, "an imported brain keeps its wiring"),
    ]
