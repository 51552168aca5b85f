"""Time `morpho.evaluate` on MuJoCo beside a plain Python loop, on the same evolved robots and models."""

from functools import partial
from statistics import geometric_mean

import mujoco
import numpy as np
from measuring import evolved_robots, least_cpu_seconds

import morpho
from morpho.anatomy.formats.mjcf import robot_mjcf


def plain_model(champion: morpho.Champion) -> str:
    """With MuJoCo's own contact sensors."""
    names = [link.name for link in champion.robot.links if link.sensor]
    sensors = "".join(f'<contact body1="{name}" data="found"/>' for name in names)
    xml = robot_mjcf(champion.robot, champion.settings.conditions)
    return xml.replace("</mujoco>", f"<sensor>{sensors}</sensor></mujoco>")


def plain_run(xml: str, champion: morpho.Champion) -> np.ndarray:
    """Views are fetched once, and nothing is allocated that need not be. It is spared the air drag."""
    into_hidden = np.array([wiring.from_sensor for wiring in champion.genome.brain if wiring.from_sensor])
    into_motors = np.array([wiring.to_motor for wiring in champion.genome.brain[1:]])
    model = mujoco.MjModel.from_xml_string(xml)
    data = mujoco.MjData(model)
    contacts, targets, reach = data.sensordata, data.ctrl, champion.settings.motor_range
    for _ in range(champion.settings.steps):
        mujoco.mj_step(model, data)
        hidden = np.tanh(np.where(contacts, 1.0, -1.0).dot(into_hidden))
        np.multiply(np.tanh(into_motors.dot(hidden)), reach, out=targets)
    return data.subtree_com[1]


def main() -> None:
    print("links  plain ms  morpho ms  ratio")
    for links in (4, 6, 8):
        times = [
            least_cpu_seconds(
                [partial(plain_run, plain_model(robot), robot), partial(morpho.evaluate, robot)], 7
            )
            for robot in evolved_robots(links, "mujoco", generations=150)
        ]
        plain, ours = (geometric_mean(column) for column in zip(*times, strict=True))
        print(f"{links:5}  {plain * 1e3:8.1f}  {ours * 1e3:9.1f}  {plain / ours:5.2f}")


if __name__ == "__main__":
    main()
