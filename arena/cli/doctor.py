import textwrap

import click

from arena.cli.output import warn
from arena.errors import ArenaError, HostError
from arena.text import printable


@click.command("doctor")
def command() -> None:
    """Test the sandbox and list the toolchains.

    Builds and starts a small bot in each language, and lists what Python bots can import. Exits
    with 1 if no sandbox holds. A missing or broken toolchain only keeps that language's bots out.
    """
    from arena.settings import load_settings
    from arena.workflows.doctor import Doctor

    settings = load_settings({})
    if settings.distrust:
        warn(settings.distrust)
    doctor = Doctor(settings)
    click.secho("Toolchains, each tried with a small bot:", bold=True)
    for language, verdict, detail in doctor.languages():
        _line(verdict, f"{language:10}  {detail}")
    if (packages := doctor.python_packages()) is not None:
        click.secho("\nBeside the standard library, Python bots can import:", bold=True)
        names = printable(", ".join(["arena.bot", "arena.palace", *packages]))
        click.echo(textwrap.indent(textwrap.fill(names, 96), "  "))
    _show_self_test()  # even if arena.toml turns it off


def _show_self_test() -> None:
    from arena.sandbox import FORCE, NO_SANDBOX_ADVICE, other_system
    from arena.settings import OWN_COMMANDS, own_sandbox

    if system := other_system():
        click.secho(f"\nSandbox: none on {system}.", bold=True)
        _line("note", "Arena's own small bots, above, ran without one.")
        if own_sandbox() == "off":
            _line("note", f"By your own default, {OWN_COMMANDS} run bots unconfined.")
        raise ArenaError(f"Nothing confines a bot here.\n{NO_SANDBOX_ADVICE}")
    from arena.sandbox.linux.backends import first_working
    from arena.sandbox.linux.selftest import breaches

    sandbox = first_working(())
    version = f", version {sandbox.landlock_abi}" if sandbox.landlock_abi else ""
    click.secho(f"\nSandbox: {sandbox.name}{version}. A bot or a build:", bold=True)
    try:
        found = breaches(sandbox)
    except OSError as error:
        raise HostError(f"The self-test could not set up its canaries: {error}") from error
    for promise, attempts in found.items():
        if attempts:
            _line("FAILED", f"{promise}. It could: {', '.join(attempts)}")
        else:
            _line("ok", promise)
    if any(found.values()):
        raise ArenaError(
            "The sandbox does not hold on this machine, so run no stranger's bot here. "
            f"Update the kernel, or try the other back end by setting {FORCE}."
        )


def _line(verdict: str, text: str) -> None:
    colour = {"ok": "green", "broken": "red", "FAILED": "red"}.get(verdict, "yellow")
    click.echo(f"  {click.style(verdict.ljust(7), fg=colour)}  {printable(text)}")
