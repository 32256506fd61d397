"""Compiles the translations, since users have no msgfmt, and puts the assets in the wheel."""

from pathlib import Path
from typing import Any

from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po
from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class Assets(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        for source in Path(self.root, "rejoinder", "locale").rglob("*.po"):
            with source.open("rb") as text, source.with_suffix(".mo").open("wb") as compiled:
                write_mo(compiled, read_po(text))
        # An editable install reads the checkout's own folders; a copy would go stale.
        if version != "editable":
            for folder in ("templates", "static"):
                build_data["force_include"][folder] = f"rejoinder/{folder}"
