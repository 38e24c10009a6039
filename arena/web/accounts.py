"""Names, accounts, links and tokens. A refusal is a UsageError that can be shown as it is."""

import secrets
import unicodedata
from collections.abc import Iterable
from datetime import timedelta
from hashlib import sha256

from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from arena.errors import UsageError
from arena.files import file_stem
from arena.reference_bots import reference_bots_folder
from arena.submissions.filetypes import is_set_aside, stem_of
from arena.text import name_key, printable
from arena.web.memberships import enrol
from arena.web.models import MAX_NAME, Account, Action, Event, Invitation, Site, Team, Token

LINK_LIFE = timedelta(days=14)
RESET_LIFE = timedelta(days=2)


def free_name(typed: str, event: Event | None = None) -> str:
    """The tidy form of a name that no account has, nor a team or bot in this event, or in any."""
    name = " ".join(unicodedata.normalize("NFKC", typed).split())
    if not 0 < len(name) <= MAX_NAME or file_stem(name) != name or is_set_aside(name):
        raise UsageError(
            f"{typed[:60]!r} cannot be a name. A name has 1 to {MAX_NAME} letters, digits, spaces "
            "and the signs . _ + -. It starts with a letter or a digit, and does not end in a dot."
        )
    key = name_key(name)
    events = [event] if event else Event.every()
    entered = (one.settings.bots for one in events)
    folders = [reference_bots_folder(), *(bots for bots in entered if bots and bots.is_dir())]
    others = {
        name_key(taken)
        for folder in folders
        for path in folder.iterdir()
        for taken in (path.name, path.name if path.is_dir() else stem_of(path.name))
    }
    teams = Team.objects.filter(key=key, event__in=events)
    if teams.exists() or Account.objects.filter(key=key).exists() or key in others:
        raise UsageError(f"The name {name} is taken. Choose another.")
    return name


def account_key(typed: str) -> str:
    return " ".join(name_key(typed).split())


def find_account(name: str) -> Account | None:
    return Account.objects.filter(key=printable(account_key(name))).first()


@transaction.atomic
def create_account(typed: str, *, organiser: bool = False) -> Account:
    """With no password yet, and in a team of its own in every event."""
    name = free_name(typed)
    account = Account(name=name, key=name_key(name), is_organiser=organiser)
    account.set_unusable_password()
    account.save()
    for event in Event.every():
        enrol(event, [account])
    return account


@transaction.atomic
def new_link(account: Account | None) -> str:
    """An invitation, or a reset if the account has a password. Its earlier links stop working.

    The link for no account makes the first organiser.
    """
    secret = secrets.token_urlsafe(24)
    life = RESET_LIFE if account and account.has_usable_password() else LINK_LIFE
    Invitation.objects.filter(account=account).delete()
    Invitation.objects.create(digest=digest(secret), account=account, expires=timezone.now() + life)
    return Site.get().address + reverse("invitation", args=[secret])


def new_token(account: Account, label: str) -> str:
    secret = f"arena_{secrets.token_urlsafe(32)}"
    Token.objects.create(digest=digest(secret), account=account, label=label)
    return secret


@transaction.atomic
def invite(names: Iterable[str], *, organiser: bool, reset: bool) -> dict[str, str]:
    """For `arena invite`: a link for each name, or none at all if one is refused."""
    links = {}
    for name in names:
        account = _existing(name) if reset else find_account(name) or create_account(name)
        if account.has_usable_password() and not reset:
            raise UsageError(
                f"{account.name} has joined already. For a link that sets a new password, add "
                "--reset. For somebody else, choose another name."
            )
        account.is_organiser |= organiser
        account.save()
        links[account.name] = new_link(account)
        what = "Made a password link for" if reset else "Invited"
        _log(f"{what} {account.name}{', as an organiser' if organiser else ''}")
    return links


@transaction.atomic
def issue_token(name: str) -> str:
    """For `arena token`."""
    account = _existing(name)
    _log(f"Made a token for {account.name}")
    return new_token(account, "Made by the organiser")


def _existing(name: str) -> Account:
    if account := find_account(name):
        return account
    raise UsageError(f"There is no account named {name!r}. `arena invite` makes one.")


def _log(what: str) -> None:
    Action.objects.create(who="The server's terminal", what=what)


def digest(secret: str) -> str:
    """A fast hash will do, since these secrets are too long to guess."""
    return sha256(secret.encode(errors="replace")).hexdigest()
