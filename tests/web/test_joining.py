import re
from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from arena.web import lockouts
from arena.web.accounts import create_account, find_account, new_link
from arena.web.models import Account, Invitation, Site, Team, Token
from tests.web.clients import (
    NEW_PASSWORD,
    PASSWORD,
    configure,
    extend,
    team_of,
    text_of,
    token_client,
    upload,
)

pytestmark = pytest.mark.usefixtures("folder")


def join(name, client=None, **more):
    form = {"code": Site.get().join_code, "name": name} | NEW_PASSWORD | more
    return (client or Client()).post("/join", form)


def attempt(name, password="wrong", address="10.0.0.1", client=None, path="/login"):
    form = {"name": name, "password": password}
    return (client or Client()).post(path, form, REMOTE_ADDR=address)


def is_logged_in(client):
    return client.get("/account/").status_code == 200


def path_of(link):
    return link.removeprefix(Site.get().address)


def test_joining_logs_in_and_logging_out_ends_it():
    client = Client()
    configure(join_code="Blue Whale")
    assert join(" Zoe\u0308  Li ", client, code="BLUE-whale ").url == "/my/"
    assert team_of(Account.objects.get()).name == "Zoë Li"
    assert is_logged_in(client)
    client.post("/logout")
    assert not is_logged_in(client)
    assert attempt("ZOË  LI ", PASSWORD, client=client).url == "/my/"


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"code": "wrong"}, "not the join code"),
        ({"code": "é\ud7ff"}, "not the join code"),
        ({"again": "something else"}, "differ"),
        ({"password": "short", "again": "short"}, "too short"),
        ({"password": "password1", "again": "password1"}, "too common"),
        ({"team_code": "nonsense"}, "No team has that code"),
        ({"team_name": "tactician"}, "is taken"),
        ({"team_name": "a", "team_code": "b"}, "not both"),
    ],
)
def test_a_refused_form_says_why_and_leaves_nothing(change, reason):
    page = text_of(join("ada", **change))
    assert reason in page
    assert 'value="ada"' in page
    assert not Account.objects.exists()
    assert not Team.objects.exists()


def test_without_a_join_code_nobody_joins():
    configure(join_code="")
    for code in ("", " ", "-"):
        assert "by invitation" in text_of(join("ada", code=code))
    assert not Account.objects.exists()


@pytest.mark.parametrize(
    "name",
    [
        *["ADA", "\uff41da", "Tactician", "champion", "Guest", "guest.py"],  # taken
        *["../ada", "a/b", "a\\b", ".", "..", ".git", "_replaced", "-rf", "+1", "=1+1"],
        *["<script>", "a\0b", "a\u202eb", "\x1b[2J", "x" * 41, "\u3164", " "],
    ],
    ids=ascii,
)
def test_names_that_are_taken_or_unsafe_are_refused(folder, name):
    create_account("ada")
    (folder.root / "bots" / "guest.py").touch()
    assert 'role="alert"' in text_of(join(name))
    assert 'role="alert"' in text_of(join("bob", team_name=name if name.strip() else "ada"))
    assert Account.objects.count() == Team.objects.count() == 1


def test_a_team_shares_one_bot_up_to_its_size():
    configure(team_size=2)
    ada, bob = Client(), Client()
    join("ada", ada, team_name="Red Team")
    code = re.search(r'id="team-code"[^>]*>(\w+)', text_of(ada.get("/account/")))[1]
    upload(ada, {"bot.py": b"ours"})
    join("bob", bob, team_code=code.upper())
    assert bob.get("/my/versions/1/source").getvalue() == b"ours"
    assert "team is full" in text_of(join("eve", team_code=code))
    assert [team.name for team in Team.objects.all()] == ["Red Team"]
    assert "is taken" in text_of(join("eve", team_name="BOB"))


def test_a_teams_code_can_be_changed(log_in):
    ada, bob = log_in("ada"), log_in("bob")
    old_code = team_of(ada.account).code
    ada.post("/account/team/code")
    assert "No team has" in text_of(bob.post("/account/team", {"team_code": old_code}))
    bob.post("/account/team", {"team_code": team_of(ada.account).code})
    assert team_of(bob.account) == team_of(ada.account)


def test_nobody_joins_a_team_after_its_deadline(log_in):
    ada, bob = log_in("ada"), log_in("bob")
    configure(deadline=timezone.now())
    extend("bob", timezone.now() + timedelta(1))
    assert bob.post("/account/team", {"team_code": team_of(ada.account).code}).status_code == 403


def test_a_link_works_once_and_only_a_post_uses_it():
    account = create_account("ada")
    earlier, link = (path_of(new_link(account)) for _ in range(2))
    script, client = token_client(account), Client()
    assert attempt("ada", "!").status_code == 200
    assert Client().get(earlier).status_code == 404
    assert Client().get(link).status_code == 200
    assert client.post(link, NEW_PASSWORD | {"team_name": "Red"}).url == "/my/"
    assert is_logged_in(client)
    assert "has been used" in text_of(Client().post(link, NEW_PASSWORD))
    assert upload(script, path="/api/v1/submissions").status_code == 202


def test_a_page_is_found_without_its_slash_and_a_buttons_address_is_explained(log_in):
    ada = log_in("ada")
    assert ada.get("/my").url == "/my/"
    assert "Go back" in text_of(ada.get("/my/upload"))
    assert Client().post("/my/upload").url == "/login"


def test_a_link_expires():
    link = path_of(new_link(create_account("ada")))
    Invitation.objects.update(expires=timezone.now())
    assert Client().post(link, NEW_PASSWORD).status_code == 404


def test_the_first_link_makes_the_organiser_and_dies_when_there_is_one():
    first = path_of(new_link(None))
    assert "is taken" in text_of(Client().post(first, NEW_PASSWORD | {"name": "random"}))
    Client().post(first, NEW_PASSWORD | {"name": "boss"})
    assert find_account("boss").is_organiser
    spare = path_of(new_link(None))
    Client().post(path_of(new_link(create_account("chief", organiser=True))), NEW_PASSWORD)
    assert Client().get(first).status_code == Client().get(spare).status_code == 404


def test_a_reset_ends_the_sessions_and_the_tokens(log_in):
    ada = log_in("ada")
    script = token_client(ada.account)
    Client().post(
        path_of(new_link(ada.account)), {"password": "another one", "again": "another one"}
    )
    assert not is_logged_in(ada)
    assert script.get("/api/v1/submissions/1").status_code == 401
    assert attempt("ada", "another one").status_code == 302


def test_changing_the_password_needs_the_old_one_and_ends_other_sessions(log_in):
    ada, other = log_in("ada"), Client()
    other.force_login(ada.account)
    form = {"password": "another one", "again": "another one"}
    assert "not your password" in text_of(ada.post("/account/password", form | {"current": "x"}))
    ada.post("/account/password", form | {"current": PASSWORD})
    assert is_logged_in(ada)
    assert not is_logged_in(other)


def test_a_token_is_shown_once_and_can_be_revoked(log_in):
    ada = log_in("ada")
    secret = re.search(r'id="token">([^<]+)', text_of(ada.post("/account/tokens")))[1]
    script = Client(headers={"Authorization": f"bearer {secret}"})
    assert script.get("/api/v1/submissions/1").status_code == 404
    assert secret not in text_of(ada.get("/account/"))
    ada.post(f"/account/tokens/{Token.objects.get().pk}/revoke")
    assert script.get("/api/v1/submissions/1").status_code == 401


def test_the_database_holds_no_password_token_or_link(folder, log_in):
    ada = log_in("ada")
    link = new_link(ada.account).rpartition("/")[2]
    token = token_client(ada.account).defaults["HTTP_AUTHORIZATION"].split()[1]
    stored = b"".join(path.read_bytes() for path in folder.private.glob("accounts.*"))
    assert Token.objects.get().digest.encode() in stored
    assert not [secret for secret in (PASSWORD, token, link) if secret.encode() in stored]


@pytest.mark.parametrize(
    ("wanted", "page"),
    [
        ("/account/", "/account/"),
        *((bad, "/my/") for bad in ["//evil.test", "https://evil.test", "/%5Cevil.test", "logout"]),
    ],
)
def test_logging_in_leads_only_to_this_site(log_in, wanted, page):
    log_in("ada")
    assert attempt("ada", PASSWORD, path=f"/login?next={wanted}").url == page


def test_guessing_locks_one_account_at_one_address_for_a_while(log_in, monkeypatch):
    log_in("ada"), log_in("bob")
    own_browser = Client()
    attempt("ada", PASSWORD, client=own_browser)
    for _ in range(lockouts.FOR_AN_ACCOUNT_AT_AN_ADDRESS):
        assert "is wrong" in text_of(attempt("ADA"))
    refused = attempt("ada", PASSWORD)
    assert (refused.status_code, "in 15 minutes" in text_of(refused)) == (429, True)
    assert attempt("bob", PASSWORD).status_code == 302
    assert attempt("ada", PASSWORD, address="10.0.0.2").status_code == 302
    assert attempt("ada", PASSWORD, client=own_browser).status_code == 302
    later = timezone.now() + lockouts.WINDOW
    monkeypatch.setattr(timezone, "now", lambda: later)
    assert attempt("ada", PASSWORD).status_code == 302


def test_many_addresses_or_another_accounts_browser_do_not_help_a_guesser(log_in):
    log_in("ada"), log_in("eve")
    eve = Client()
    attempt("eve", PASSWORD, client=eve)
    for number in range(lockouts.FOR_AN_ACCOUNT):
        assert attempt("ada", address=f"10.0.1.{number}").status_code == 200
    assert attempt("ada", PASSWORD, address="10.0.2.1", client=eve).status_code == 429


def test_an_address_is_locked_only_by_many_failures_and_never_by_successes(log_in, monkeypatch):
    monkeypatch.setattr(lockouts, "FOR_AN_ADDRESS", 12)
    log_in("ada")
    assert {attempt("ada", PASSWORD).status_code for _ in range(13)} == {302}
    assert {join(f"student {number}").status_code for number in range(13)} == {302}
    assert [attempt(f"name {n}").status_code for n in range(13)] == [200] * 12 + [429]
    assert [join("eve", code=f"{n}").status_code for n in range(13)] == [200] * 12 + [429]
