"""The layouts by name. Each is a module here, which loads only in a project that has it."""

from __future__ import annotations

from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, cast

if TYPE_CHECKING:
    from typing import Protocol

    from memlore.layouts.record_forms import Style
    from memlore.layouts.roles import Extras, Layout, Signs

    class LayoutModule(Protocol):
        """The default layout has only `PLACES` and `EXTRAS`: it needs no signs, and its style is `Style()`."""

        PLACES: Layout
        EXTRAS: Extras
        SIGNS: Signs
        STYLE: Style


LAYOUTS = ("default", "reme", "agent-studio", "workspace")


@cache
def layout_named(name: str) -> LayoutModule:
    """The module of a layout."""
    return cast("LayoutModule", import_module(f"memlore.layouts.{name.replace('-', '_')}"))
