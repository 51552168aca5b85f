"""The defaults that an algorithm changes. Any setting that the user gives overrides them."""

from typing import Any

PRESETS: dict[str, dict[str, Any]] = {
    "halving": {
        "episodes": 3,
        "early_stopping": True,
        "catch_up": 1.5,
        "clock_input": True,
        "max_weight": 2.0,
        "feedback_scale": 0.3,
        "small_step_chance": 0.85,
        "new_weight_scale": 0.0,
        "body_chance": 0.45,
        "body_chance_end": 1.5,
        "remove_sensor_odds": 5,
        "add_sensor_odds": 2,
        "resize_link_odds": 10,
        "stretch_link_odds": 45,
        "turn_axis_odds": 8,
        "mirror_limb_odds": 10,
    },
    "cma-es": {"population": 16},
}
