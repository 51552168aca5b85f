"""Registering morpho's Gymnasium environments. Each one's module is imported only when it is made."""

import gymnasium

ROBOT_ID, LIFE_ID = "morpho/Robot-v0", "morpho/Life-v0"

gymnasium.register(ROBOT_ID, "morpho.gym:RobotEnv", order_enforce=False, disable_env_checker=True)
gymnasium.register(LIFE_ID, "morpho.life.environment:LifeEnv", order_enforce=False, disable_env_checker=True)
