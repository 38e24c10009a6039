"""Accounts, links and tokens. A refusal is a UsageError that can be shown as it is."""

import secrets
from collections.abc import Iterable, Sequence
from datetime import timedelta
from hashlib import sha256

from django.db import transaction
from django.urls import reverse
from django.utils import timezone
from django.utils.crypto import salted_hmac

from arena.errors import UsageError
from arena.text import name_key, printable
from arena.web.memberships import enrol, names_in
from arena.web.models import Account, Action, Event, Invitation, Site, Token
from arena.web.names import Names, as_written

LINK_LIFE = timedelta(days=14)
RESET_LIFE = timedelta(days=2)


def names_in_use(but: Account | None = None) -> Names:
    """By accounts, and by the teams and bots of every event.

    Ids count too, since a mark or an extension finds its student by name or id alike.
    """
    accounts = Account.objects.exclude(pk=but.pk) if but else Account.objects.all()
    own = [team for team in but.teams.all() if team.members.count() == 1] if but else []
    names = [str(id) for ids in accounts.values_list("student_ids", flat=True) for id in ids]
    names += accounts.values_list("name", flat=True)
    for event in Event.every():
        names += names_in(event, own, former=False)
    return Names(names)


def account_key(typed: str) -> str:
    """A phone types another apostrophe than a keyboard."""
    return " ".join(name_key(as_written(typed)).replace("\u2019", "'").split())


def find_account(name: str) -> Account | None:
    return Account.objects.filter(key=printable(account_key(name))).first()


def new_account(name: str) -> Account:
    """Not saved, and with no password yet."""
    account = Account(name=name, key=account_key(name))
    account.set_unusable_password()
    return account


@transaction.atomic
def create_account(typed: str, *, organiser: bool = False) -> Account:
    """In a team of its own in every event."""
    account = new_account(names_in_use().require_free(typed))
    account.is_organiser = organiser
    account.save()
    for event in Event.every():
        enrol(event, [account])
    return account


@transaction.atomic
def new_link(account: Account | None) -> str:
    """An invitation, or a reset for one who has joined. Its earlier links stop working.

    The link for no account makes the first organiser.
    """
    if account and not account.is_active:
        raise UsageError(f"{account.name} has been removed. Let them back in first, under People.")
    if account and account.has_joined:  # somebody else may know the password, or have a token
        account.set_unusable_password()
        account.save(update_fields=["password"])
        account.tokens.all().delete()
    Invitation.objects.filter(account=account).delete()
    (link,) = make_invitations([account])
    return Site.get().address + reverse("invitation", args=[_secret(link)])


def make_invitations(accounts: Sequence[Account | None]) -> list[Invitation]:
    links, now = [], timezone.now()
    for account in accounts:
        life = RESET_LIFE if account and account.has_joined else LINK_LIFE
        links.append(link := Invitation(account=account, expires=now + life))
        link.digest = digest(_secret(link))
    return Invitation.objects.bulk_create(links)


def unused_links() -> dict[int | None, str]:
    """By account. An earlier release made its links at random, so those cannot be shown again."""
    start = Site.get().address + reverse("invitation", args=["-"]).removesuffix("-")
    return {
        link.account_id: start + secret
        for link in Invitation.objects.filter(expires__gt=timezone.now())
        if digest(secret := _secret(link)) == link.digest
    }


def _secret(link: Invitation) -> str:
    """From the server's key, so that it can be shown again although the database lacks it."""
    which = f"{link.account_id} {link.expires.timestamp():.6f}"
    return salted_hmac("invitation", which, algorithm="sha256").hexdigest()[:32]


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
        if account.has_joined and not reset:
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
