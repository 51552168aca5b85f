"""Comparing Life agents by playing them on the same boards."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats
from threadpoolctl import threadpool_limits

from morpho.life.agents import Agent, Player, lookahead, random_agent
from morpho.life.environment import LifeEnv, LifeSettings

_CELLS_AT_ONCE = 30_000


@threadpool_limits.wrap(limits=1)  # the matrices are too small to gain from more threads
def play_boards(agent: Agent, settings: LifeSettings, seeds: range) -> pd.DataFrame:
    """Play one episode for each seed, and return a table with a row for each.

    The columns are `steps`, the total `reward`, and `capped`, which says whether it reached the step limit.
    """
    results = {seed: [0, 0.0, False] for seed in seeds}
    batch_size = max(_CELLS_AT_ONCE // settings.size**2, 1)
    for first in range(0, len(seeds), batch_size):
        envs = {seed: LifeEnv(**settings.plain()) for seed in seeds[first : first + batch_size]}
        for seed, env in envs.items():
            env.reset(seed=seed)
        while envs:
            for (seed, env), action in zip(list(envs.items()), agent(list(envs.values())), strict=True):
                _, reward, terminated, truncated, _ = env.step(action)
                results[seed] = [results[seed][0] + 1, results[seed][1] + reward, truncated]
                if terminated or truncated:
                    del envs[seed]
    return pd.DataFrame(results.values(), columns=["steps", "reward", "capped"])


def compare(
    player: Player, boards: int = 300, seed: int = 0, settings: LifeSettings | None = None
) -> dict[str, Any]:
    """Play a trained agent against random play, a look-ahead and its own untrained network.

    Args:
        player: The trained agent.
        boards: How many boards each agent plays. All play the same ones.
        seed: Chooses the boards. Their seeds are below 2³², so training has never seen them.
        settings: The game to play. By default it is the one that the player was trained on.

    Returns:
        The dict that `morpho life compare --json` prints. Each statistic, such as `reward`, maps `random`,
            `lookahead` and `sarsa` to a value. `untrained` holds the untrained network's statistics.

    Example:
        >>> print(as_table(compare(player, boards=20)))
    """
    agents: Mapping[str, Agent] = {
        "random": random_agent(seed),
        "lookahead": lookahead,
        "sarsa": player,
        "untrained": player.before_training(),
    }
    first = seed * 1_000_003 % 2**31
    tables = {
        name: play_boards(agent, settings or player.settings, range(first, first + boards))
        for name, agent in agents.items()
    }
    rows = {name: _summary(table, tables["sarsa"]) for name, table in tables.items()}
    if (settings or player.settings).fixed_start is not None:
        rows = {name: row | {"p": None} for name, row in rows.items()}  # the test needs different boards
    untrained = rows.pop("untrained")
    return {
        "boards": boards,
        **{key: {name: row[key] for name, row in rows.items()} for key in untrained},
        "untrained": untrained,
    }


def _summary(table: pd.DataFrame, sarsa: pd.DataFrame) -> dict[str, Any]:
    """Return one agent's means and intervals, and a paired test of SARSA's lead over it."""
    lead = sarsa.reward - table.reward
    capped = stats.binomtest(int(table.capped.sum()), len(table)).proportion_ci()
    return {
        **{str(name): float(mean) for name, mean in table.mean().items()},
        "steps_interval": _interval(table.steps),
        "reward_interval": _interval(table.reward),
        "capped_interval": [float(capped.low), float(capped.high)],
        "sarsa_lead": float(lead.mean()),
        "p": float(stats.wilcoxon(lead).pvalue) if lead.any() else 1.0,
    }


def _interval(values: "pd.Series[float]") -> list[float]:
    """Return the 95% confidence interval of the mean, from Student's t distribution."""
    margin = stats.t.ppf(0.975, len(values) - 1) * values.sem()
    return list((values.mean() + margin * np.array([-1, 1])).tolist())


def as_table(result: dict[str, Any]) -> str:
    """Format the result of `compare` as a text table, with a row for each agent."""
    rows = {name: {key: result[key][name] for key in result["untrained"]} for name in result["reward"]}
    cells = {
        name: {
            "steps": "{steps:.0f} ({steps_interval[0]:.0f} to {steps_interval[1]:.0f})".format(**row),
            "reward": "{reward:.0f} ({reward_interval[0]:.0f} to {reward_interval[1]:.0f})".format(**row),
            "reached the cap": "{capped:.0%} ({capped_interval[0]:.0%} to {capped_interval[1]:.0%})".format(
                **row
            ),
            "sarsa's lead": "" if name == "sarsa" else _lead(row),
        }
        for name, row in (rows | {"untrained": result["untrained"]}).items()
    }
    note = f"Means over {result['boards']} boards, with 95% intervals. p is from Wilcoxon's paired test."
    if result["untrained"]["p"] is None:
        note = (
            f"Means over {result['boards']} games on the one fixed board, in which only random play varies."
        )
    return f"{pd.DataFrame(cells).T.to_string(col_space=20)}\n{note}"


def _lead(row: dict[str, Any]) -> str:
    return f"{row['sarsa_lead']:+.0f}" + ("" if row["p"] is None else f" (p = {row['p']:.2g})")
