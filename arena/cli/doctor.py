from typing import TYPE_CHECKING

import click

from arena.errors import ArenaError, HostError

if TYPE_CHECKING:
    from arena.builds import Languages


@click.command("doctor")
def command() -> None:
    """Test the sandbox and list the toolchains.

    Exits with 1 if no sandbox holds. A missing toolchain only keeps that language's bots out.
    """
    from arena.settings import load_settings
    from arena.workflows.setup import languages_of

    _show_toolchains(languages_of(load_settings({})))
    _show_self_test()  # even if arena.toml turns it off


def _show_toolchains(languages: "Languages") -> None:
    from arena.builds import probe_toolchains

    reports = probe_toolchains(languages)
    width = max((len(report.language) for report in reports), default=0)
    click.secho("Toolchains", bold=True)
    for report in reports:
        if report.found:
            detail = f"{report.version} ({report.path})" if report.version else report.path
            _line("ok", f"{report.language:{width}}  {detail}")
        else:
            _line("missing", f"{report.language:{width}}  {report.remedy}")


def _show_self_test() -> None:
    from arena.sandbox.linux.backends import FORCE, first_working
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
    from arena.text import printable

    colour = {"ok": "green", "missing": "yellow", "FAILED": "red"}[verdict]
    click.echo(f"  {click.style(verdict.ljust(7), fg=colour)}  {printable(text)}")
