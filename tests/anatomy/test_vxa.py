import base64
import math
import zlib

import numpy as np
import pytest

import morpho
from morpho.anatomy.formats.vxa_reader import read_vxa
from morpho.physics.world import World
from morpho.robots.formats.vxa import robot_vxa, vxa_caveats

MATERIAL = """<Material><Name>{}</Name><Mechanical><MatModel>0</MatModel><Elastic_Mod>4e+006</Elastic_Mod>
<Density>1e6</Density><Poissons_Ratio>0.3</Poissons_Ratio><CTE>{}</CTE><uStatic>0.9</uStatic>
<uDynamic>0.4</uDynamic></Mechanical></Material>"""
SIDES = "<X_Voxels>3</X_Voxels><Y_Voxels>2</Y_Voxels><Z_Voxels>2</Z_Voxels>"
DATA = "<Data><Layer><![CDATA[120100]]></Layer><Layer><![CDATA[200000]]></Layer></Data>"
VXA = f"""<VXA Version="1.0">
<Simulator>
<Damping><BondDampingZ>0.7</BondDampingZ><SlowDampingZ>0.01</SlowDampingZ></Damping>
<Collisions><SelfColEnabled>1</SelfColEnabled></Collisions>
<StopCondition><StopConditionType>2</StopConditionType><StopConditionValue>1.5</StopConditionValue>
<InitCmTime>0.25</InitCmTime></StopCondition>
</Simulator>
<Environment>
<Gravity><GravEnabled>1</GravEnabled><GravAcc>-3.7</GravAcc><FloorEnabled>1</FloorEnabled></Gravity>
<Thermal><TempEnabled>1</TempEnabled><TempAmp>35</TempAmp><TempBase>25</TempBase>
<VaryTempEnabled>1</VaryTempEnabled><TempPeriod>0.2</TempPeriod></Thermal>
</Environment>
<VXC><Lattice><Lattice_Dim>0.02</Lattice_Dim></Lattice>
<Palette>{MATERIAL.format("soft", 0)}{MATERIAL.format("active", -0.02)}</Palette>
<Structure Compression="ASCII_READABLE">{SIDES}{DATA}</Structure></VXC>
</VXA>"""
GRID = [[[1, 2], [1, 0]], [[2, 0], [0, 0]], [[0, 0], [0, 0]]]
FORMULA = "<StopConditionFormula><mtSUB><mtVAR>{}</mtVAR><mtCONST>2</mtCONST></mtSUB></StopConditionFormula>"


def added(section, content, text=VXA):
    return text.replace(f"</{section}>", f"{content}</{section}>", 1)


def zipped(*layers):
    texts = (base64.b64encode(zlib.compress(bytes(layer))).decode() for layer in layers)
    data = "".join(f"<Layer>{text}</Layer>" for text in texts)
    return VXA.replace("ASCII_READABLE", "ZLIB").replace(DATA, f"<Data>{data}</Data>")


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "robot.vxa").write_text(text, encoding="utf-8")
        return read_vxa([tmp_path / "robot.vxa"])

    return read


def test_a_file_gives_its_body_materials_actuation_and_settings(read):
    robot, settings = read(VXA)
    soft, active = robot.voxels.palette
    assert robot.voxels.materials.tolist() == GRID
    assert (robot.voxels.size, robot.clock_hz, robot.delay) == (0.02, 5, 0.25)
    assert (soft.youngs_modulus, soft.density, soft.poisson_ratio) == (4e6, 1e6, 0)
    bulging = added("Simulator", "<Features><VolumeEffectsEnabled>1</VolumeEffectsEnabled></Features>")
    assert read(bulging)[0].voxels.palette[0].poisson_ratio == 0.3
    assert (soft.friction, soft.grip, soft.damping, soft.drag) == (0.4, 0.9, 0.7, pytest.approx(2))
    assert (soft.amplitude, active.amplitude, active.phase, active.name) == (0, 0.2, 0.5, "active")
    expected = {"gravity": 3.7, "air_drag": 0, "self_collision": True, "steps": 360, "steps_per_second": 240}
    assert settings == expected


def test_phases_and_stiffness_are_listed_for_every_place_in_the_grid(read):
    phases = "<PhaseOffset><Layer>0.1, 0.2, 9, 0.3, 9, 9, </Layer><Layer>0.4,9,9,9,9,9</Layer></PhaseOffset>"
    moduli = "<Stiffness><Layer>1e6,2e6,0,3e6,0,0</Layer><Layer>8e6,0,0,0,0,0</Layer></Stiffness>"
    text = added("Structure", phases + moduli)
    voxels = read(text.replace("<CTE>-", f"<MaterialTempPhase>{math.pi / 2}</MaterialTempPhase><CTE>"))[
        0
    ].voxels
    assert voxels.total_phases == pytest.approx([0.1, 0.65, 0.3, 0.45])
    assert voxels.moduli == pytest.approx([1e6, 8e6, 3e6, 2e6])


def test_a_duration_may_be_in_cycles_or_missing(read):
    assert read(VXA.replace("Type>2<", "Type>3<").replace(">1.5<", ">10<"))[1]["steps"] == 480
    assert "steps" not in read(VXA.replace("Type>2<", "Type>0<"))[1]


@pytest.mark.parametrize(
    "text",
    [
        zipped([1, 2, 0, 1, 0, 0], [2, 0, 0, 0, 0, 0]),
        "\ufeff" + VXA.replace("\n", "\r\n").replace("120100", "\n  120\n  100\n"),
        added("Environment", "<StickyFloor>0</StickyFloor><GrowthAmplitude>0.2</GrowthAmplitude>"),
        added("Simulator", "<ForceField><x_forcefield><mtCONST>0</mtCONST></x_forcefield></ForceField>"),
        added("Lattice", "<X_Dim_Adj>1.0</X_Dim_Adj><Unheard_Of>3</Unheard_Of>"),
    ],
    ids=["zlib", "spacing", "switched off", "no force", "harmless"],
)
def test_other_spellings_give_the_same_robot(text, read):
    assert read(text) == read(VXA)


def test_a_material_that_no_voxel_uses_cannot_refuse_a_file(read):
    odd = "<Material><MatType>3</MatType></Material>"
    assert read(added("Palette", odd))[0].voxels.materials.tolist() == GRID


@pytest.mark.parametrize(
    ("text", "named"),
    [
        (added("Environment", "<Fixed_Regions><NumFixed>1</NumFixed></Fixed_Regions>"), "<NumFixed>"),
        (added("Environment", "<FluidEnvironment>true</FluidEnvironment>"), "<FluidEnvironment>"),
        (added("Environment", "<GrowthAmplitude>0.1</GrowthAmplitude>"), "<GrowthAmplitude>"),
        (added("Simulator", "<MinTempFact>0.9</MinTempFact>"), "<MinTempFact>"),
        (
            added("Simulator", "<ForceField><z_forcefield><mtVAR>z</mtVAR></z_forcefield></ForceField>"),
            "<Force",
        ),
        (added("Simulator", "<RecordHistory/>"), "<EnableExpansion>"),
        (added("Lattice", "<Z_Dim_Adj>0.8</Z_Dim_Adj>"), "<Z_Dim_Adj>"),
        (added("Structure", "<FinalVoxelSize><Layer>0, 0.5</Layer></FinalVoxelSize>"), "<FinalVoxelSize>"),
        (added("StopCondition", FORMULA.format("x"), VXA.replace("-0.02", "0")), "<StopConditionFormula>"),
        (VXA.replace("MatModel>0", "MatModel>2"), "material 1, <MatModel>"),
        (VXA.replace("FloorEnabled>1", "FloorEnabled>0"), "<FloorEnabled>"),
        (VXA.replace("VaryTempEnabled>1", "VaryTempEnabled>0"), "<VaryTempEnabled>"),
        (VXA.replace("Type>2<", "Type>5<"), "<StopConditionType>"),
        (VXA.replace("-3.7", "3.7"), "<GravAcc>"),
        (VXA.replace("-3.7", "-3,7"), "<GravAcc> is '-3,7'"),
        (VXA.replace("-0.02", "0.2"), "material 2, <CTE> × <TempAmplitude> is 2"),
        (VXA.replace("1e6", "0"), "material 1, <Density> is 0"),
        (VXA.replace("200000", "20000"), "layer 2 of <Data> has 5 values"),
        (VXA.replace("200000", "2....."), r"layer 2 of <Data>.*'\.'"),
        (VXA.replace("200000", "700000"), "material 7"),
        (VXA.replace("Z_Voxels>2", "Z_Voxels>3"), "2 layers"),
        (VXA.replace("X_Voxels>3", "X_Voxels>3000000"), "1 to 32"),
        (zipped(10**6, 6), "more than the 6 voxels"),
        (zipped(6, 6), "empty"),
        (VXA[:-50], "cut short"),
    ],
    ids=lambda value: value[:30] if len(value) < 60 else "",
)
def test_what_cannot_run_is_refused_by_name(text, named, read):
    with pytest.raises(morpho.MorphoError, match=rf"robot\.vxa.*{named}") as caught:
        read(text)
    assert "\n" not in str(caught.value)


def test_a_vxd_replaces_parts_of_its_base(tmp_path):
    (changes := tmp_path / "one.VXD").write_text(
        f"""<VXD><Structure replace="VXA.VXC.Structure" Compression="ASCII_READABLE">
        <X_Voxels>2</X_Voxels><Data><Layer>21</Layer></Data></Structure>
        <Any replace="VXA.Simulator.EnableExpansion">1</Any>
        <StopCondition replace="VXA.Simulator.StopCondition">{FORMULA.format("t")}</StopCondition>
        <EnableCollision replace="VXA.Simulator.AttachDetach.EnableCollision">0</EnableCollision></VXD>"""
    )
    with pytest.raises(morpho.MorphoError, match=r"put base\.vxa beside it"):
        read_vxa([changes])
    (base := tmp_path / "other.vxa").write_text(VXA)
    robot, settings = read_vxa([changes, base])
    assert robot.voxels.materials.tolist() == [[[2]], [[1]]]
    assert (settings["steps"], settings["self_collision"], settings["gravity"]) == (480, False, 3.7)
    base.rename(tmp_path / "Base.VXA")
    assert read_vxa([changes]) == (robot, settings)


def test_an_export_reads_back_as_the_filled_box_of_the_same_robot(read):
    rng = np.random.default_rng(0)
    palette = [
        morpho.Material(name=f"<é & {number}]]>", amplitude=0.1, phase=number / 4, drag=0.3)
        for number in range(20)
    ]
    grid = np.pad(rng.integers(1, 21, (4, 3, 2)), 1)
    numbers = {"phases": rng.random(grid.shape), "stiffness": 1 + rng.random(grid.shape)}
    robot = morpho.voxel_robot(grid, palette=palette, voxel_size=0.03, clock_hz=2, delay=0.1, **numbers)
    world = World(steps=120, gravity=1.6, ground_friction=0.5, air_drag=0)
    again, settings = read(robot_vxa(robot, world))
    ours, theirs = robot.voxels, again.voxels
    assert np.array_equal(theirs.materials, grid[1:-1, 1:-1, 1:-1])
    assert [each.name for each in theirs.palette] == [each.name for each in palette]
    assert theirs.total_phases == pytest.approx(ours.total_phases)
    assert theirs.moduli == pytest.approx(ours.moduli)
    for name, factor in {"amplitude": 1, "drag": 1, "damping": 1, "friction": 0.5, "grip": 0.5}.items():
        assert theirs.by_voxel(name) == pytest.approx(ours.by_voxel(name) * factor)
    assert (theirs.size, again.clock_hz, again.delay) == (0.03, 2, 0.1)
    assert World(**settings, ground_friction=0.5) == world


def test_caveats_name_only_what_is_lost():
    assert vxa_caveats(morpho.voxel_robot(GRID), World(air_drag=0)) == []
    network = {"input_weights": {"bias": [1]}, "motor_weights": [1]}
    robot = morpho.voxel_robot(GRID, palette=[{"damping": 2}, {"drag": 1}], stiffness=2, **network)
    lines = vxa_caveats(robot, World(terrain="rough"))
    words = ("network", "rough", "damping", "drag", "<Stiffness>", "air_drag")
    assert all(word in line for word, line in zip(words, lines, strict=True))
