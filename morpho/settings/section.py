"""The base of every group of settings."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field

Chance = Annotated[float, Field(ge=0, le=1)]


class Section(BaseModel):
    """Each layer declares the settings that it reads; `morpho.Settings` inherits them all."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    def plain(self, *names: str) -> dict[str, Any]:
        """The named settings, or all, as data that JSON can hold."""
        return self.model_dump(mode="json", include=set(names) or None)

    def _require_order(self, *names: str) -> None:
        values = [getattr(self, name) for name in names]
        if values != sorted(values):
            given = ", ".join(f"{name}={value}" for name, value in zip(names, values, strict=True))
            raise ValueError(f"choose values with {' <= '.join(names)} (they are {given})")
