"""Write docs/settings.md from the settings model."""

from pathlib import Path

from morpho.control.problem import Control
from morpho.evolution.settings import SearchSettings
from morpho.robots.problem import Robots
from morpho.settings.reference import reference, settings_markdown

INTRODUCTION = """# Settings

Give a setting in any of three ways. A flag such as `--steps` overrides `--set`, which overrides the file.

```sh
morpho search --set motor_torque=50 --set target=30,0
morpho search --config my.toml      # `morpho settings > my.toml` writes one with every default
```

```python
morpho.evolve(motor_torque=50, target=(30, 0))
```

A settings file is UTF-8 TOML without sections, of at most 1 MB. Names ignore letter case, and may use `-` for
`_`. A value past its limit is refused with that limit. `scripts/write_reference.py` writes this page.

A run holds only the settings of the parts that it uses: those under a heading that names an algorithm, an
encoding, an engine or a task belong to that one alone. `--preset NAME` or `preset=` puts a TOML file of
settings beneath all of these. `morpho control` takes the last two groups in place of the robots'.

"""

page = Path(__file__).parents[1] / "docs" / "settings.md"
robots, control = reference(SearchSettings, Robots), reference(SearchSettings, Control)
page.write_text(
    INTRODUCTION
    + settings_markdown(
        robots | {heading: entries for heading, entries in control.items() if heading not in robots}
    ),
    encoding="utf-8",
)
