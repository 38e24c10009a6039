"""`arena new`: start a bot from a template."""

import os
from pathlib import Path

import click

from arena.cli import options
from arena.errors import UsageError


@click.command("new")
@click.argument("path", type=click.Path(path_type=Path))
@click.option(
    "--lang",
    default="python",
    show_default=True,
    metavar="LANG",
    help="python, javascript, c, cpp, rust, java, go, typescript, csharp or kotlin.",
)
@options.game_option
def command(path: Path, lang: str, rules: str | None) -> None:
    """Make the folder PATH with a working bot that has one function to edit."""
    from arena.settings import load_settings, named_game_file
    from arena.submissions.filetypes import is_set_aside
    from arena.templates import MAIN_FILES, create_bot
    from arena.text import printable, shell_word

    if lang not in MAIN_FILES:  # only then is it worth loading the languages
        from arena.builds.languages import language_name

        lang = language_name(lang)
    # As `arena check` will read them.
    settings = load_settings({"rules": rules}, named=[path], near=path.parent)
    game_file = settings.game_file
    if settings.generic and settings.distrust and not (rules or game_file):
        game_file = named_game_file(None)  # a handout's game runs only if it is typed
        rules = os.path.relpath(game_file) if game_file else None
    if game_file and not game_file.is_file():
        raise UsageError(f"There is no file {game_file}. Give --rules the path of the game's file.")
    main_file = create_bot(path, lang, settings.generic)
    flag = f" --rules {shell_word(rules)}" if rules else ""
    function = "Choose" if main_file.suffix == ".cs" else "choose"
    click.echo(printable(f"Made {path}. Edit `{function}` in {main_file}, then try it:"))
    click.echo(printable(f"  arena check {shell_word(path)}{flag}"))
    if is_set_aside(path.absolute().name):
        click.echo("Warning: a tournament skips names that start with . or _", err=True)
