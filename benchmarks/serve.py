"""`arena serve` with two events: how soon an upload is rated, the deadline, and an hour.

python -m benchmarks.serve [--minutes 60]
"""

import argparse
import random
import re
import statistics
import subprocess
import tempfile
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from datetime import UTC, datetime, timedelta
from itertools import product
from pathlib import Path
from typing import Any
from urllib.parse import urljoin

import psutil
import requests

from arena.web.application import start_django
from arena.web.event_settings import change_settings
from arena.web.folder import ServerFolder
from benchmarks.measuring import ARENA, BOTS

BROWSERS, AUTHORS, NEWCOMERS = 200, 60, 5
READING_SECONDS = 5  # between one person's pages, on average
RUSH_SECONDS = 10  # all authors upload in this time before the deadline
UPLOAD_EVERY = 30  # seconds, in each event, for the rest of the time
EVENTS = "main", "second"
PAGES = "/", "/", "/head-to-head.html", "/replay.html", "/bot/{name}.html", "/my/", "/my/games"


class Person(requests.Session):
    """Has logged in, and has a token. Every answer but a success is counted as an error."""

    def __init__(
        self, url: str, name: str, errors: Counter[str], is_organiser: bool = False
    ) -> None:
        from django.test import Client

        from arena.web.accounts import create_account, new_token

        super().__init__()
        self.trust_env = False
        self.url, self.name, self._errors = url, name, errors
        account, client = create_account(name, organiser=is_organiser), Client()
        client.force_login(account)
        self.cookies.update({name: cookie.value for name, cookie in client.cookies.items()})
        self._token = {"Authorization": f"Bearer {new_token(account, 'benchmark')}"}

    def fetch(self, path: str, source: bytes | None = None, **headers: str) -> requests.Response:
        method, files = ("POST", {"file": ("bot.py", source)}) if source else ("GET", None)
        headers |= self._token if path.startswith("/api/") else {}
        try:
            answer = self.request(method, self.url + path, headers=headers, files=files, timeout=60)
        except requests.RequestException as error:
            self._errors[f"{type(error).__name__} at {path}"] += 1
            raise
        if not answer.ok or answer.history:
            self._errors[f"{answer.status_code} at {answer.url}"] += 1
        return answer

    def make_event(self, name: str, settings: dict[str, object]) -> None:
        event = {"name": name, "settings": settings}
        self.post(f"{self.url}/api/v1/events", json=event, headers=self._token).raise_for_status()

    def upload(self, event: str = "main") -> int:
        """A version that the server has never seen."""
        source = (BOTS / "rank_order.py").read_bytes() + b"# %d\n" % time.time_ns()
        answer = self.fetch(f"/api/v1/events/{event}/submissions", source)
        answer.raise_for_status()
        return int(answer.json()["id"])

    def has_passed(self, upload: int) -> bool:
        answer = self.fetch(f"/api/v1/submissions/{upload}").json()
        if answer["status"] == "rejected":
            raise RuntimeError(answer["reason"])
        return bool(answer["status"] == "accepted")

    def board(self, event: str) -> Any:
        return self.fetch(f"/api/v1/events/{event}/leaderboard").json()

    def rated(self, event: str = "main") -> set[str]:
        bots = self.board(event)["bots"]
        return {bot["name"] for bot in bots if bot["games"]}


def wait_for(condition: Callable[[], bool], pause: float = 0.25, longest: float = 0.25) -> None:
    while not condition():
        time.sleep(pause)
        pause = min(1.1 * pause, longest)


@contextmanager
def serving(root: Path) -> Iterator[tuple[str, psutil.Process]]:
    command = [ARENA, "serve", str(root), "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout is not None
            yield process.stdout.readline().split()[-1], psutil.Process(process.pid)
        finally:
            process.terminate()


def assets_of(page: requests.Response) -> set[str]:
    links = re.findall(r'<(?:link|script) [^>]*(?:href|src)="([^"]+)"', page.text)
    return {urljoin(page.request.path_url, link) for link in links}


@contextmanager
def browsing(people: list[Person], names: list[str]) -> Iterator[list[float]]:
    """Yields the seconds that each page took. People have been here before, so have its assets."""
    times: list[float] = []
    leaving = threading.Event()
    assets = [a for path in PAGES for a in assets_of(people[0].fetch(path.format(name=names[0])))]

    def browse(person: Person) -> None:
        dice, cached = random.Random(person.name), set(assets)
        while not leaving.wait(dice.uniform(0, 2 * READING_SECONDS)):
            event = dice.choice(["", f"/events/{EVENTS[1]}"])
            path = event + dice.choice(PAGES).format(name=dice.choice(names))
            with suppress(requests.RequestException):
                started = time.perf_counter()
                page = person.fetch(path)
                times.append(time.perf_counter() - started)
                for asset in assets_of(page) - cached:
                    person.fetch(asset)
                    cached.add(asset)
                # An open page asks whether it has changed.
                asking = {"X-Polling": "1", "If-None-Match": page.headers.get("ETag", "")}
                person.fetch(path, None, **asking)

    with ThreadPoolExecutor(len(people)) as threads:
        running = [threads.submit(browse, person) for person in people]
        try:
            yield times
        finally:
            leaving.set()
    for done in running:
        done.result()


def newcomer(person: Person) -> tuple[float, float]:
    started, upload = time.perf_counter(), person.upload()
    wait_for(lambda: person.has_passed(upload))
    verdict = time.perf_counter() - started
    wait_for(lambda: person.name in person.rated())
    return verdict, time.perf_counter() - started


def rush(authors: list[Person]) -> None:
    from arena.web.models import Event

    taken, verdicts = list[float](), list[float]()

    def hand_in(person: Person) -> None:
        time.sleep(random.Random(person.name).uniform(0, RUSH_SECONDS - 1))
        with suppress(requests.RequestException):  # which has been counted
            started, upload = time.perf_counter(), person.upload()
            taken.append(time.perf_counter() - started)
            wait_for(lambda: person.has_passed(upload), 1, 5)  # as the upload's page does
            verdicts.append(time.perf_counter() - started)

    due = datetime.now(UTC) + timedelta(seconds=RUSH_SECONDS)
    change_settings(Event.first().folder, {("due",): due.isoformat()})
    with ThreadPoolExecutor(len(authors)) as threads:
        list(threads.map(hand_in, authors))
    change_settings(Event.first().folder, {("due",): None})
    print(f"The slowest of {len(taken)} uploads was acknowledged in {max(taken):.2f} s,")
    print(f"and the last verdict came after {max(verdicts):.0f} s")


def report_pages(title: str, times: list[float]) -> None:
    median, p95 = (1000 * statistics.quantiles(times, n=20)[at] for at in (9, 18))
    print(f"{title}: {len(times):,} pages, median {median:.0f} ms, 95th percentile {p95:.0f} ms")


def report_memory(title: str, web: psutil.Process) -> None:
    """The proportional set size, in which memory that processes share counts once."""
    others = []
    for process in web.children(recursive=True):
        with suppress(psutil.Error):
            others.append(process.memory_full_info().pss / 2**20)
    own, most = web.memory_full_info().pss / 2**20, max(others)
    print(f"{title}: web {own:.0f} MiB, a worker {most:.0f} MiB, all {own + sum(others):.0f} MiB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=60, help="of browsing after the deadline")
    minutes, errors = parser.parse_args().minutes, Counter[str]()
    with tempfile.TemporaryDirectory() as scratch, serving(Path(scratch, "club")) as (url, web):
        start_django(ServerFolder(Path(scratch, "club")))
        people = [Person(url, f"person{number}", errors) for number in range(BROWSERS)]
        authors = [Person(url, f"author{number}", errors) for number in range(AUTHORS)]
        names = [author.name for author in authors]
        organiser = Person(url, "organiser", errors, is_organiser=True)
        organiser.make_event(EVENTS[1], {"rule": {"jump_in": True}})
        for author, event in product(authors, EVENTS):
            author.upload(event)
        wait_for(lambda: all(organiser.rated(event) >= set(names) for event in EVENTS), 2, 2)
        for person in people[:NEWCOMERS]:
            print(
                "A newcomer: verdict after {:.1f} s, rating after {:.1f} s".format(
                    *newcomer(person)
                )
            )

        with browsing(people, names) as times:
            rush(authors)
        report_pages("At the deadline", times)
        report_memory("After the deadline", web)
        if minutes:
            with browsing(people, names) as times:
                started = time.monotonic()
                for number in range(round(minutes * 60 / UPLOAD_EVERY)):
                    for event in EVENTS:
                        with suppress(requests.RequestException):
                            authors[number % AUTHORS].upload(event)
                    elapsed = (number + 1) * UPLOAD_EVERY
                    time.sleep(max(started + elapsed - time.monotonic(), 0))
                    if elapsed % 600 == 0:
                        report_memory(f"After {elapsed // 60} minutes", web)
            report_pages(f"In {minutes:g} more minutes", times)
        for event in EVENTS:
            print(f"Games on the board of {event}: {organiser.board(event)['games']:,}")
            queue = organiser.fetch(f"/events/{event}/organiser/").text
            errors.update(re.findall(r"(?s)last trouble.*?<pre>(.*?)</pre>", queue))
    print(f"Errors: {dict(errors) or 'none'}")


if __name__ == "__main__":
    main()
