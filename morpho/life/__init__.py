"""Conway's Game of Life, steered by one flip a generation. Nothing else in morpho depends on it."""

from morpho.support.errors import require_extra

require_extra("gymnasium", "life")
import morpho.support.gym_ids  # noqa: E402, F401
