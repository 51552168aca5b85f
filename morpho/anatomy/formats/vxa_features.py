"""The features of Voxelyze and voxcraft-sim that change how a robot moves, and that morpho lacks."""

from collections.abc import Iterable
from typing import NamedTuple
from xml.etree.ElementTree import Element

from morpho.anatomy.formats.vxa_values import as_number


class Feature(NamedTuple):
    """A feature, and the tags that switch it on when they hold any value but `off`."""

    what: str
    tags: str
    off: float | None = 0  # None if no value switches it off


OF_THE_WORLD = (
    Feature("fixed or forced regions", "NumFixed NumForced NumBCs"),
    Feature("a fluid", "FluidEnvironment"),
    Feature("a sticky floor", "StickyFloor"),
    Feature("a floor that slopes or ends", "FloorSlope FloorRadius"),
    Feature("force fields", "ForceField"),
    Feature("sources of light or other stimuli", "SourceEnabled"),
    Feature("a limit on velocity", "MaxVelLimitEnabled"),
    Feature("a search for equilibrium", "EquilibriumModeEnabled"),
    Feature("a stop when the robot falls", "FallingProhibited"),
    Feature("blended materials", "BlendingEnabled"),
    Feature("a lattice that is not cubic", "X_Dim_Adj Y_Dim_Adj Z_Dim_Adj", off=1),
    Feature("a lattice that is not cubic", "X_Line_Offset Y_Line_Offset X_Layer_Offset Y_Layer_Offset"),
    Feature("growth or development", "InitialVoxelSize FinalVoxelSize StiffnessPlasticityRate"),
    Feature("growth or development", "FinalPhaseOffset", off=None),
    Feature("a pause in mid-life", "MidLifeFreezeTime"),
    Feature("an amplitude for each voxel", "TempAmpDamp FinalTempAmpDamp", off=1),
    Feature("Voxelyze's neural network", "NeuralNetUpdatesPerTempCycle NumHiddenLayers"),
    Feature("voxels that attach, detach or vanish", "EnableAttach EnableDetach SecondaryExperiment"),
    Feature("cilia", "EnableCilia"),
    Feature("signals between voxels", "EnableSignals"),
)
# These count only in a material that some voxel is made of.
OF_A_MATERIAL = (
    Feature("a material made of others", "MatType"),
    Feature("plasticity or failure", "MatModel"),
    Feature("voxels that are fixed in place", "Fixed"),
    Feature("a delay for one material", "TurnOnThermalExpansionAfterThisManySeconds"),
)


def refuse_features(within: Element, features: Iterable[Feature]) -> None:
    """Raise ValueError if a tag anywhere within an element switches on one of these features."""
    by_tag = {tag.lower(): (tag, feature) for feature in features for tag in feature.tags.split()}
    for element in within.iter():
        if element.tag in by_tag:
            tag, (what, _, off) = by_tag[element.tag]
            words = " ".join(element.itertext()).replace(",", " ").split()
            if any(as_number(word) != off for word in words):
                raise lacking(tag, what, "remove it" if off is None or len(element) else f"set it to {off}")


def lacking(tag: str, what: str, fix: str) -> ValueError:
    """Return the error for a tag that asks for something that morpho lacks."""
    return ValueError(f"<{tag}> asks for {what}, which morpho lacks; {fix} to run the robot without that")
