"""The defaults that an algorithm or a task changes. Any setting that the user gives overrides them."""

from typing import Any

PRESETS: dict[str, dict[str, Any]] = {
    "halving": {
        "episodes": 3,
        "early_stopping": True,
        "catch_up": 1.5,
        "clock_input": True,
        "min_clock_hz": 0.8,
        "max_clock_hz": 3.0,
        "hidden_neurons": 2,
        "max_weight": 3.0,
        "feedback_scale": 0.0,
        "max_initial_links": 5,
        "small_step_chance": 0.85,
        "new_weight_scale": 0.0,
        "body_chance": 0.45,
        "body_chance_end": 1.5,
        "remove_sensor_odds": 5,
        "add_sensor_odds": 0,
        "resize_link_odds": 15,
        "stretch_link_odds": 40,
        "turn_axis_odds": 8,
        "mirror_limb_odds": 10,
    },
    "cma-es": {"population": 16},
    "cma-restarts": {"population": 16},
    "steer": {"bearing_input": True},
}


def preset_for(algorithm: object, task: object) -> dict[str, Any]:
    return PRESETS.get(str(algorithm), {}) | PRESETS.get(str(task), {})
