"""Every route against every role. The routes come from the URL configuration, so none is missed."""

import re
from types import SimpleNamespace

import pytest
from django.db import transaction
from django.test import Client
from django.urls import URLResolver, get_resolver, reverse

from arena.web import drafts
from arena.web.accounts import create_account, new_link
from arena.web.middleware import HEADERS
from arena.web.models import Job, Site, Token, Upload
from tests.web.clients import configure, first_event, team_of, text_of, token_client, upload

# Who may use each route. All those under /organiser/ are the organiser's.
ROUTES = {
    "anyone": "site static own-mark health login sign-in signed-in logout join invitation events",
    "spectator": "site-file handout handout-file starter",
    "member": "account password team renew-team-code make-token "
    "my-bot upload games matches ask-for-match report mark game-file "
    "play sit-down look move leave-table editor save-draft try-draft submit-draft",
    "owner": "revoke-token version source go-back delete-version match review ask-for-review "
    "tried delete-draft",
    "nobody yet": "own-feedback review-page",
    "any token": "api-submissions api-leaderboard "
    "api-events api-event-submissions api-event-leaderboard",
    "owner's token": "api-submission",
}
# The board is drawn by the worker, which is not running here. test_author.py has a real one.
# Palace has no file to download. test_other_games.py has a game that does.
# No provider is named. test_sign_in.py has one.
NOT_THERE = {"sign-in", "signed-in", "site-file", "game-file"}


def all_routes(patterns=None):
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        if isinstance(pattern, URLResolver):
            yield from all_routes(pattern.url_patterns)
        else:
            yield pattern


every_route = pytest.mark.parametrize("route", [*all_routes()], ids=lambda route: route.name)


@pytest.fixture
def club(log_in):
    """Ada has one of everything, each with the number 1."""
    ada, eve, boss = log_in("ada"), log_in("eve"), log_in("boss", organiser=True)
    upload(ada, {"SECRET.py": b"SECRET source"})
    Upload.objects.update(status="accepted", verdict="SECRET", build_log="SECRET")
    first_event().jobs.create(kind="match", upload_id=1, status="failed", error="SECRET")
    Job.objects.update(account=ada.account)  # so that it serves as a try too
    drafts.save(ada.account, team_of(ada.account), drafts.Save([("SECRET", "")], "", [], "", None))
    visitors = {
        "ada's token": token_client(ada.account),
        "eve's token": token_client(eve.account),
        "boss's token": token_client(boss.account),
        "wrong token": Client(headers={"Authorization": "Bearer arena_wrong"}),
        "stranger": Client(),
        "ada": ada,
        "eve": eve,
        "boss": boss,
    }
    Token.objects.filter(pk=1).update(label="SECRET")
    link = new_link(create_account("newcomer")).rpartition("/")[2]
    return SimpleNamespace(visitors=visitors, link=link, team_code=team_of(ada.account).code)


def path_to(route, club):
    file = "site.css" if route.name == "static" else "protocol.md"
    texts = {"secret": club.link, "name": file, "language": "python", "path": "about.html"}
    texts["event"] = "main"
    arguments = {name: texts.get(name, 1) for name in route.pattern.regex.groupindex}
    return reverse(route.name, kwargs=arguments)


def audience_of(route, path):
    listed = [who for who, names in ROUTES.items() if route.name in names.split()]
    (audience,) = ["organiser"] if path.startswith("/organiser/") else listed
    return audience


def expected(audience, visitor, visibility):
    is_member, has_token = visitor in ("ada", "eve", "boss"), visitor.endswith("'s token")
    if audience.endswith("token"):
        is_own = audience == "any token" or visitor == "ada's token"
        return 401 if not has_token else "allowed" if is_own else 404
    if audience == "anyone" or (audience == "spectator" and visibility != "members"):
        return "allowed"
    if not is_member:
        return "log in"
    if audience == "nobody yet":  # worker/test_marks.py and test_reviews.py have them
        return 404
    if audience == "organiser":
        return "allowed" if visitor == "boss" else 403
    return 404 if audience == "owner" and visitor != "ada" else "allowed"


def ask(client, path):
    """With the method that the route takes. What it changes is undone."""
    cookies = client.cookies.output(header="", attrs=[], sep=";")
    with transaction.atomic():
        answer = client.get(path)
        if answer.status_code == 405 or b"takes POST" in getattr(answer, "content", b""):
            answer = client.post(path)
        transaction.set_rollback(True)
    client.cookies.load(cookies)
    return answer


@pytest.mark.not_quick
@every_route
def test_each_visitor_gets_what_is_theirs_and_no_more(route, club):
    path = path_to(route, club)
    audience = audience_of(route, path)
    for visibility in ("public", "members"):
        configure(visibility=visibility)
        for visitor, client in club.visitors.items():
            wanted = expected(audience, visitor, visibility)
            if wanted == "allowed" and (audience == "organiser" or route.name in NOT_THERE):
                continue  # which test_organiser.py and test_author.py try, with all that it needs
            answer = ask(client, path)
            got = answer.status_code if answer.status_code in (401, 403, 404) else "allowed"
            if answer.get("Location", "").startswith("/login") and route.name != "logout":
                got = "log in"
            assert got == wanted, (visitor, visibility)
            assert answer["Content-Security-Policy"] == HEADERS["Content-Security-Policy"]
            page = text_of(answer)
            assert Site.get().join_code not in page
            assert visitor.startswith("ada") or not re.search(f"SECRET|{club.team_code}", page)


def test_no_route_takes_a_post_that_another_site_sends(club):
    forged = Client(enforce_csrf_checks=True)
    forged.force_login(club.visitors["boss"].account)
    token = re.search(r'middlewaretoken" value="(\w+)', text_of(forged.get("/account/")))[1]
    form, elsewhere = {"csrfmiddlewaretoken": token}, {"Origin": "https://elsewhere.test"}
    for route in all_routes():
        path = path_to(route, club)
        for answer in (forged.post(path), forged.post(path, form, headers=elsewhere)):
            refusal = "Bearer TOKEN" if path.startswith("/api/") else "form is out of date"
            assert refusal in text_of(answer), path
    assert forged.post("/account/tokens", form).status_code == 200


def test_no_get_changes_anything(club, folder):
    def everything():
        return list(transaction.get_connection().connection.iterdump())

    before = everything()
    for route in all_routes():
        for visitor in ("ada", "ada's token", "boss"):
            club.visitors[visitor].get(path_to(route, club))
    assert everything() == before
