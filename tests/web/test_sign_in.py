"""Signing in through OpenID Connect, and lock-outs across a restart."""

import re
import shutil
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest
from django.db import connection
from django.test import Client

from arena.errors import UsageError
from arena.web import lockouts
from arena.web.accounts import create_account
from arena.web.models import Account, Failure
from arena.web.provider import Provider, provider_of
from tests.publish.site.conftest import PATIENCE_MS
from tests.web.clients import text_of
from tests.web.running import direct_session, serving

PROVIDER = "oidc-provider@9.16.1"


def name_provider(folder, issuer="https://id.test", more=""):
    text = f'issuer = "{issuer}"\nclient_id = "arena"\nclient_secret = "SECRET"\n{more}'
    (folder.private / "sign-in.toml").write_text(text)


def student(name, *ids, **fields):
    Account.objects.filter(pk=create_account(name).pk).update(student_ids=ids, **fields)


@pytest.fixture
def sign_in(folder, monkeypatch):
    """With a provider that vouches for the claims that it is given."""
    monkeypatch.setattr(Provider, "begin", lambda *_: {"url": "https://id.test", "state": "s"})

    def sign_in(claims, start="/sign-in", back="state=s&code=c"):
        monkeypatch.setattr(Provider, "claims", lambda *_: claims)
        client = Client()
        client.get(start)
        return client.get(f"/sign-in/done?{back}")

    return sign_in


def verified(address):
    return {"email": address, "email_verified": True}


def test_without_a_provider_there_is_no_trace_of_it(folder):
    assert "Sign in with" not in text_of(Client().get("/login"))
    assert Client().get("/sign-in").status_code == 404


@pytest.mark.parametrize(
    ("claims", "back", "why"),
    [
        ({"email": "kim@uni.test"}, "state=s", "is not verified"),
        ({"email": "kim@uni.test", "email_verified": "false"}, "state=s", "is not verified"),
        ({"sub": "kim@uni.test"}, "state=s", "No email came"),
        (verified("kim"), "state=s", "not on the roster"),  # which is only an account's name
        (verified("\N{KELVIN SIGN}im@uni.test"), "state=s", "not on the roster"),
        (verified("twin@uni.test"), "state=s", "Several people"),
        (verified("gone@uni.test"), "state=s", "has been removed"),
        (verified("kim@uni.test"), "state=other", "out of date"),
        (verified("kim@uni.test"), "state=s&error=access_denied", "You cancelled"),
        (verified("kim@uni.test"), "state=s&error=invalid_scope", "failed. Try again"),
    ],
)
def test_whoever_is_in_doubt_stays_out(folder, sign_in, claims, back, why):
    name_provider(folder)
    student("kim", "kim@uni.test", "twin@uni.test")
    student("gone", "gone@uni.test", "twin@uni.test", is_active=False)
    answer = sign_in(claims, back=back)
    assert why in text_of(answer)
    assert "_auth_user_id" not in answer.client.session


def test_the_owner_may_name_another_claim(folder, sign_in):
    name_provider(folder, more='claim = "number"')
    student("kim", "kim@uni.test", "01001")
    assert sign_in(verified("kim@uni.test")).status_code == 403
    assert sign_in({"number": 1001}, "/sign-in?next=/my/games").url == "/my/games"
    assert sign_in({"number": "01001"}, "/sign-in?next=//elsewhere.test").url == "/my/"


def test_a_provider_that_is_down_leaves_a_clear_page(folder, caplog):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        name_provider(folder, f"http://127.0.0.1:{deaf.getsockname()[1]}")
        answer = Client().get("/sign-in")
    assert (answer.status_code, "Try again" in text_of(answer)) == (502, True)
    assert "ConnectionError" in caplog.text


@pytest.mark.parametrize(
    ("issuer", "more", "why"),
    [
        ("http://id.test", "", "line 1: issuer must be an address with https"),
        ("https://id.test", "claims = 'upn'", "line 4: claims is none of"),
        ("https://id.test", "name = 3", "line 4: name must be some text"),
    ],
)
def test_a_mistake_in_the_file_is_named(folder, issuer, more, why):
    name_provider(folder, issuer, more)
    with pytest.raises(UsageError, match=why):
        provider_of(folder)


@pytest.mark.slow
def test_a_lock_out_outlives_a_restart_and_stores_no_name(folder):
    def guess(server):
        session = direct_session()
        token = session.get(f"{server.url}/login").cookies["csrftoken"]
        form = {"name": "my secret", "password": "wrong", "csrfmiddlewaretoken": token}
        return session.post(f"{server.url}/login", form).status_code

    with serving(folder.root) as server:
        assert {guess(server) for _ in range(lockouts.FOR_AN_ACCOUNT_AT_AN_ADDRESS)} == {200}
    with serving(folder.root) as server:
        assert guess(server) == 429
    assert all(re.fullmatch("[0-9a-f]{64}", one.key) for one in Failure.objects.all())


@contextmanager
def real_provider(place):
    if not shutil.which("npm"):
        pytest.skip("not installed: npm")
    flags = ["--ignore-scripts", "--no-audit", "--no-fund", "--prefer-offline"]
    subprocess.run(["npm", "install", "--prefix", place, *flags, PROVIDER], check=True)
    command = ["node", Path(__file__).with_name("provider.mjs"), place]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    with subprocess.Popen(command, **pipes) as process:
        yield process  # which ends when its input does


@pytest.mark.slow
def test_a_student_signs_in_through_a_real_provider(folder, browser, tmp_path):
    student("Kim Lee", "1001", "Kim@uni.test")
    student("Una", "unverified@uni.test")
    connection.close()

    def sign_in(address):
        page = browser.new_page(viewport={"width": 375, "height": 800})
        page.set_default_timeout(PATIENCE_MS)
        page.goto(f"{server.url}/my/games")
        assert "SECRET" not in page.content()
        with page.expect_request(re.compile("/auth[?]")) as asked:
            page.get_by_role("link", name="Sign in with Uni").click()
        assert {"nonce", "code_challenge"} <= parse_qs(urlsplit(asked.value.url).query).keys()
        page.fill("[name=login]", address)
        page.fill("[name=password]", "any")
        page.get_by_role("button", name="Sign-in").click()
        page.get_by_role("button", name="Continue").click()
        page.wait_for_url(f"{server.url}/**")
        return page

    with real_provider(tmp_path / "provider") as provider:
        name_provider(folder, provider.stdout.readline().strip(), 'name = "Uni"')
        with serving(folder.root) as server:
            print(f"{server.url}/sign-in/done", file=provider.stdin)
            assert "ready\n" in iter(provider.stdout.readline, "")
            assert "is not verified by Uni" in sign_in("unverified@uni.test").content()
            assert "not on the roster" in sign_in("eve@uni.test").content()
            page = sign_in("kim@uni.test")
            assert page.url == f"{server.url}/my/games"
            assert "Kim Lee" in page.content()

            server.invite("Kim Lee", "--reset")
            page.reload()
            assert "/login" in page.url
            page.get_by_role("link", name="Sign in with Uni").click()
            page.wait_for_url(f"{server.url}/my/games")
