"""Write docs/settings.md from the settings model."""

from pathlib import Path

from morpho.control.settings import ControlSettings
from morpho.settings.reference import settings_markdown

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

`morpho control` takes those under Search and Controllers, and `morpho search` all but Controllers.

"""

page = Path(__file__).parents[1] / "docs" / "settings.md"
page.write_text(
    INTRODUCTION + settings_markdown() + "\n" + settings_markdown(ControlSettings), encoding="utf-8"
)
