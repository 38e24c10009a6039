"""`arena new`: start a bot from a template."""

from pathlib import Path

import click


@click.command("new")
@click.argument("path", type=click.Path(path_type=Path))
@click.option(
    "--lang",
    default="python",
    show_default=True,
    metavar="LANG",
    help="python, javascript, c, cpp, rust, java, go, typescript, csharp or kotlin.",
)
def command(path: Path, lang: str) -> None:
    """Make the folder PATH with a working bot that has one function to edit."""
    from arena.submissions.filetypes import is_set_aside
    from arena.templates import MAIN_FILES, create_bot
    from arena.text import printable, shell_word

    if lang not in MAIN_FILES:  # only then is it worth loading the languages
        from arena.builds.languages import language_name

        lang = language_name(lang)
    main_file = create_bot(path, lang)
    function = "Choose" if main_file.suffix == ".cs" else "choose"
    click.echo(printable(f"Made {path}. Edit `{function}` in {main_file}, then try it:"))
    click.echo(printable(f"  arena check {shell_word(path)}"))
    if is_set_aside(path.absolute().name):
        click.echo("Warning: a tournament skips names that start with . or _", err=True)
