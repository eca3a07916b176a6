"""The commands for team memory."""

import typer

team_app = typer.Typer(no_args_is_help=True, help="Share memory with a team through PostgreSQL.")
