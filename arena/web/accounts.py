"""Names, accounts, links and tokens. A refusal is a UsageError that can be shown as it is."""

import re
import secrets
import unicodedata
from datetime import timedelta
from hashlib import sha256

from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from arena.errors import UsageError
from arena.files import file_stem
from arena.reference_bots import reference_bots_folder
from arena.submissions.filetypes import is_set_aside, stem_of
from arena.text import name_key
from arena.web.application import current_folder
from arena.web.models import MAX_NAME, Account, Competition, Invitation, Team, Token

LINK_LIFE = timedelta(days=14)
RESET_LIFE = timedelta(days=2)


def free_name(typed: str) -> str:
    """The tidy form of a name that no account, team or other bot has."""
    name = " ".join(unicodedata.normalize("NFKC", typed).split())
    if not 0 < len(name) <= MAX_NAME or file_stem(name) != name or is_set_aside(name):
        raise UsageError(
            f"A name has 1 to {MAX_NAME} letters, digits, spaces and the signs . _ + -. "
            "It starts with a letter or a digit, and does not end in a dot."
        )
    key = name_key(name)
    bots = current_folder().settings().bots
    folders = [reference_bots_folder(), *([bots] if bots and bots.is_dir() else [])]
    others = {
        name_key(path.name if path.is_dir() else stem_of(path.name))
        for folder in folders
        for path in folder.iterdir()
    }
    is_used = Team.objects.filter(key=key).exists() or Account.objects.filter(key=key).exists()
    if is_used or key in others or re.fullmatch(r"bot[ -]\d+", key):  # as an anonymous board has
        raise UsageError(f"The name {name} is taken. Choose another.")
    return name


def find_account(name: str) -> Account | None:
    return Account.objects.filter(key=name_key(" ".join(name.split()))).first()


@transaction.atomic
def create_account(typed: str, *, organiser: bool = False) -> Account:
    """With no password yet, and in a team of its own."""
    name = free_name(typed)
    team = Team.objects.create(name=name, key=name_key(name))
    account = Account(name=name, key=team.key, team=team, is_organiser=organiser)
    account.set_unusable_password()
    account.save()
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
    return Competition.get().address + reverse("invitation", args=[secret])


def new_token(account: Account, label: str) -> str:
    secret = f"arena_{secrets.token_urlsafe(32)}"
    Token.objects.create(digest=digest(secret), account=account, label=label)
    return secret


def digest(secret: str) -> str:
    """A fast hash will do, since these secrets are too long to guess."""
    return sha256(secret.encode(errors="replace")).hexdigest()
