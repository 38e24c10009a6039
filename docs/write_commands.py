"""Writes commands.md from the commands' own help. Run it as `python docs/write_commands.py`."""

import inspect
from collections.abc import Iterator
from pathlib import Path

import click

from arena.cli.main import SECTIONS, cli

PAGE = Path(__file__).with_name("commands.md")
INTRODUCTION = """\
<!-- Do not edit: `python docs/write_commands.py` writes this page from the code in arena/cli/. -->
# Commands

`arena COMMAND --help` prints the same text. [Settings](settings.md) says how to put a flag in
`arena.toml`, and what each exit status means.
"""


def page() -> str:
    lines = [INTRODUCTION]
    for title, summaries in SECTIONS.items():
        lines += [f"| {title} | |", "| --- | --- |"]
        lines += [f"| [`{name}`](#arena-{name}) | {text} |" for name, text in summaries.items()]
        lines.append("")
    root = click.Context(cli, info_name="arena")
    for name in cli.list_commands(root):
        command = cli.get_command(root, name)
        assert command is not None
        lines += _section(click.Context(command, root, info_name=name))
    return "\n".join(lines)


def _section(context: click.Context) -> Iterator[str]:
    command = context.command
    usage = " ".join([context.command_path, *command.collect_usage_pieces(context)])
    yield from (f"## {context.command_path}", "", f"    {usage}", "")
    yield from (inspect.cleandoc(command.help or "").replace("\b\n", ""), "")
    options = [one for one in command.params if isinstance(one, click.Option) and not one.hidden]
    if options:
        yield from ("| Flag | Meaning |", "| --- | --- |")
        for option in options:
            flag, meaning = option.get_help_record(context) or ("", "")
            cells = (f"`{flag}`", " ".join(meaning.split()))
            yield "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"
        yield ""


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
