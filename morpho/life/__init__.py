"""Conway's Game of Life, steered by an agent that flips one cell each generation.

Start with `game.Game` to play, `environment.LifeEnv` for Gymnasium, `agents.train_player` to train an agent,
and `storage` to save and load. Nothing else in morpho depends on this package.
"""

from morpho.support.errors import require_extra

require_extra("gymnasium", "life")
import morpho.support.gym_ids  # noqa: E402, F401
