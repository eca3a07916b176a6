"""The two settings files: the project's, which a clone can carry, and the user's own."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from memlore.errors import ConfigError

FORMAT = 1
BLOCK_LIMITS: Mapping[str, int] = {"core": 50, "user": 100, "project": 200, "scratch": 500}

_DEFAULT_LINES = {"", f"format = {FORMAT}"}


class ProjectSettings(NamedTuple):
    """`.memory/config.toml`. It is untrusted, so it can name no command, server, model or path."""

    layout: str = "default"
    limits: Mapping[str, int] = BLOCK_LIMITS
    ignored: tuple[str, ...] = ()
    excluded: tuple[str, ...] = ()
    prompt_recall: bool = True


class UserSettings(NamedTuple):
    """`config.toml` in the user's data folder, and the variables that override it."""

    model: str | None
    models: Path
    excluded: tuple[str, ...] = ()
    ignored: tuple[str, ...] = ()
    prompt_recall: bool = True


def parse_project_settings(text: str, path: Path) -> ProjectSettings:
    """Read the project's settings. Keys that mean nothing here are listed in `ignored`."""
    table = parse_toml(text, path)
    version = table.pop("format", FORMAT)
    if type(version) is not int or version < 1:
        raise ConfigError(f"{path}: format must be a whole number from 1, not {version!r}.")
    if version > FORMAT:
        raise ConfigError(f"{path} has format {version}, and this memlore reads format {FORMAT}. Upgrade memlore.")
    layout = table.pop("layout", "default")
    if not isinstance(layout, str):
        raise ConfigError(f"{path}: layout must be a name in quotes, not {layout!r}.")
    limits = _limits(table.pop("limits", {}), path)
    excluded = _excluded(table.pop("capture", {}), path)
    prompt_recall = _prompt_recall(table, path)
    return ProjectSettings(layout, limits, tuple(table), excluded, prompt_recall)


def parse_user_settings(text: str, path: Path) -> UserSettings:
    """Read the user's settings; `text` is empty when there is no file."""
    table = parse_toml(text, path)
    model = os.environ.get("MEMLORE_MODEL") or table.get("model")
    if model is not None and not isinstance(model, str):
        raise ConfigError(f"{path}: model must be a name or a folder in quotes, not {model!r}.")
    models = Path(os.environ.get("MEMLORE_MODELS") or path.parent / "models")
    prompt_recall = _prompt_recall(table, path)
    ignored = tuple(key for key in table if key not in ("model", "capture", "team", "learn", "agents"))
    excluded = _excluded(table.get("capture", {}), path)
    return UserSettings(model, models.expanduser().absolute(), excluded, ignored, prompt_recall)


def parse_toml(text: str, path: Path) -> dict[str, object]:
    """The table that a settings file holds."""
    # Loading the parser takes a tenth of a hook's time, and most files are as `init` wrote them.
    settings = [line.split('"') for line in text.split("\n") if not line.startswith("#") and line not in _DEFAULT_LINES]
    match settings:
        case []:
            return {}
        case [["layout = ", name, ""]] if name.replace("-", "").isalpha():
            return {"layout": name}
    import tomllib

    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise ConfigError(f"{path} is not valid TOML: {error}. Mend it, or delete it to get the defaults.") from error


def _limits(table: object, path: Path) -> Mapping[str, int]:
    if not isinstance(table, dict):
        raise ConfigError(f"{path}: limits must be a table, such as [limits] with core = 50.")
    for block, lines in table.items():
        if block not in BLOCK_LIMITS:
            raise ConfigError(f"{path}: limits.{block} is not a block. The blocks are {', '.join(BLOCK_LIMITS)}.")
        if type(lines) is not int or lines < 1:
            raise ConfigError(f"{path}: limits.{block} must be a number of lines from 1, not {lines!r}.")
    return {**BLOCK_LIMITS, **table}


def _excluded(table: object, path: Path) -> tuple[str, ...]:
    patterns = table.get("exclude", []) if isinstance(table, dict) and set(table) <= {"exclude"} else None
    if not isinstance(patterns, list) or not all(isinstance(pattern, str) for pattern in patterns):
        raise ConfigError(f'{path}: [capture] takes one key, a list of paths such as exclude = ["secrets/", "*.csv"].')
    return tuple(patterns)


def _prompt_recall(table: dict[str, object], path: Path) -> bool:
    """Take the key out of `table`, and return its value."""
    if not isinstance(value := table.pop("prompt_recall", True), bool):
        raise ConfigError(f"{path}: prompt_recall must be true or false, not {value!r}.")
    return value
