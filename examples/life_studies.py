"""Six studies of steering Life, as the table in docs/life.md. It takes some minutes."""

from morpho.life.agents import train_player
from morpho.life.compare import compare
from morpho.life.environment import LifeSettings
from morpho.life.sarsa import Training

SMALL = {"size": 4, "reward": "population", "steps": 100}
STUDIES = {
    "1. A fixed 4×4 start": SMALL | {"fixed_start": 0, "idling": True},
    "2. No idling": SMALL | {"fixed_start": 0},
    "3. Random starts": SMALL,
    **{f"4. Density {density}": SMALL | {"density": density} for density in (0.3, 0.5, 0.7)},
    **{f"5. Size {size}": SMALL | {"size": size} for size in (4, 10, 20)},
    "6. The `lively` reward": {},
}

if __name__ == "__main__":
    print("| Study | Random | Look-ahead | SARSA | Untrained |\n|---|---|---|---|---|")
    results = {}
    for name, chosen in STUDIES.items():
        settings = LifeSettings(**chosen)
        if settings not in results:
            training = Training() if settings.reward == "lively" else Training(steps=150_000)
            results[settings] = compare(train_player(settings, 20, training), boards=300)
        result = results[settings]
        intervals = [*result["reward_interval"].values(), result["untrained"]["reward_interval"]]
        cells = (f"{(low + high) / 2:.0f} ± {(high - low) / 2:.0f}" for low, high in intervals)
        print(f"| {name} | {' | '.join(cells)} |", flush=True)
