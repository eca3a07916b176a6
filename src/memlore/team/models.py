"""Whether a member's embedding model is the one that made a project's vectors."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from memlore.embeddings.models import source_of
from memlore.team.records import vector_text
from memlore.team.server import Connection

# One model gives nearly the same vector on any processor, and two models give unrelated ones.
_SAME_MODEL = 0.99
_MODELS = """
    SELECT project, model, CASE WHEN vector_dims(everyday) = vector_dims(%(everyday)s::halfvec)
        THEN everyday <=> %(everyday)s::halfvec <= %(distance)s ELSE false END
    FROM memlore.projects WHERE everyday IS NOT NULL AND project = ANY ((SELECT memlore.allowed('reader'))::text[])"""


class Model(NamedTuple):
    """A model is known by its vector for fixed sentences. Its name is only for messages."""

    name: str
    everyday: Sequence[float]


def public_name(model: str) -> str:
    """Return a model's name for others to see, which for one in a folder leaves out the path."""
    source = source_of(model)
    return source.name if isinstance(source, Path) else source


def compare_models(connection: Connection, model: Model) -> tuple[list[str], dict[str, str]]:
    """The caller's projects that have this model, and the names of the models of those that have another."""
    rows = connection.execute(
        _MODELS, {"everyday": vector_text(model.everyday), "distance": 1 - _SAME_MODEL}
    ).fetchall()
    return [project for project, _, same in rows if same], {project: name for project, name, same in rows if not same}


def offer_model(connection: Connection, project: str, model: Model, *, change: bool) -> str | None:
    """Make `model` the project's if that has none, or with `change`. Return the project's model if it differs."""
    if project not in compare_models(connection, model)[0]:
        values = (project, model.name, vector_text(model.everyday), change)
        connection.execute("SELECT memlore.set_model(%s, %s, %s::halfvec, %s)", values)
    return compare_models(connection, model)[1].get(project)


def mismatch(projects: Sequence[str], theirs: str, ours: str, loss: str) -> str:
    """Return the warning that the team's model is not the user's."""
    named = ", ".join(projects[:3]) + (f" and {len(projects) - 3} more" if len(projects) > 3 else "")
    yours = "another model of that name" if ours == theirs else ours
    return (
        f"The team's vectors for {named} are from the model {theirs}, and you use {yours}, so {loss}. "
        "Set `model` in your config.toml to the team's."
    )
