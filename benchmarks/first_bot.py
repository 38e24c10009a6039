"""A class that plays by hand and writes in the editor, while the ladder takes every spare core.

python -m benchmarks.first_bot [--people 30] [--seconds 60]
"""

import argparse
import random
import re
import secrets
import statistics
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from arena.templates import starter_files
from arena.web.application import start_django
from arena.web.folder import ServerFolder
from benchmarks.serve import Person, newcomer, report_memory, serving, wait_for

MOVE_SECONDS, SAVE_SECONDS, TRY_SECONDS = 3, 3, 30  # between one person's, on average
STARTER = {name: path.read_text("utf-8") for name, path in starter_files("python").items()}
times: defaultdict[str, list[float]] = defaultdict(list)


@contextmanager
def timed(what: str) -> Iterator[None]:
    started = time.perf_counter()
    yield
    times[what].append(time.perf_counter() - started)


class Student:
    """Asks as the pages' scripts do."""

    def __init__(self, person: Person) -> None:
        self.person, self._stamp = person, ""
        self._token = re.findall(r'middlewaretoken" value="(\w+)', person.fetch("/play/").text)[0]
        self._dice = random.Random(person.name)

    def post(self, path: str, **body: Any) -> Any:
        headers = {"X-CSRFToken": self._token, "Accept": "application/json"}
        answer = self.person.post(self.person.url + path, headers=headers, **body)
        answer.raise_for_status()
        return answer

    def save(self) -> None:
        after, self._stamp = [self._stamp], secrets.token_hex(8)
        files = STARTER | {"main.py": f"{STARTER['main.py']}# {self._stamp}\n"}
        draft = {"files": list(files.items()), "title": "", "version": None}
        with timed("A save"):
            self.post("/editor/save", json=draft | {"stamp": self._stamp, "after": after})

    def try_out(self) -> None:
        with timed("A try"):
            self.save()
            address = self.post("/editor/try", data={"stamp": self._stamp}).json()["address"]
            wait_for(lambda: 'id="waiting"' not in self.person.fetch(address).text, 0.1, 1.5)
        assert "It works" in self.person.fetch(address).text

    def write(self, until: float) -> None:
        while self._pause(SAVE_SECONDS) < until:
            (self.try_out if self._dice.random() < SAVE_SECONDS / TRY_SECONDS else self.save)()

    def play(self, until: float) -> None:
        seen: dict[str, Any] = {"offer": None}

        def has_news() -> bool:
            seen.update(self.person.fetch("/play/look").json())
            assert not seen["note"], seen["note"]
            return bool(seen["offer"] or seen["over"])

        while self._pause(MOVE_SECONDS) < until:
            with timed("A move" if seen["offer"] else "Sitting down"):
                if seen["offer"]:
                    self.post("/play/move", data={"stamp": seen["stamp"], "move": 0})
                else:
                    self.post("/play/new", data={"opponent": "bot:tactician", "seat": 0})
                wait_for(has_news, 0.04, 1)

    def browse(self, until: float) -> None:
        while self._pause(0.2) < until:
            with timed("The front page"):
                self.person.fetch("/")

    def _pause(self, seconds: float) -> float:
        time.sleep(self._dice.uniform(0, 2 * seconds))
        return time.monotonic()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--people", type=int, default=30, help="who play, and as many who write")
    parser.add_argument("--seconds", type=float, default=60)
    options, errors = parser.parse_args(), Counter[str]()
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "arena.toml").write_text("deals = 1000000\n")
        with serving(Path(scratch)) as (url, web), ThreadPoolExecutor(99) as threads:
            start_django(ServerFolder(Path(scratch)))
            wait_for(lambda: bool(Person(url, secrets.token_hex(4), errors).rated()), 2, 2)
            for people in 1, options.people:
                players, writers, (reader, late) = (
                    [Student(Person(url, secrets.token_hex(4), errors)) for _ in range(count)]
                    for count in (people, people, 2)
                )
                until = time.monotonic() + options.seconds
                jobs = [*(one.play for one in players), *(one.write for one in writers)]
                running = [threads.submit(job, until) for job in (*jobs, reader.browse)]
                for _ in range(5):
                    time.sleep(options.seconds / 10)
                    late.try_out()
                print(f"{people} playing and {people} writing")
                print(f"  An upload's verdict: {newcomer(late.person)[0]:.1f} s")
                report_memory("  Memory", web)
                for job in running:
                    job.result()
                for what, seconds in sorted(times.items()):
                    median, most = statistics.median(seconds), max(seconds)
                    print(f"  {what}: {len(seconds)}, median {median:.3f} s, slowest {most:.3f} s")
                times.clear()
    print(f"Errors: {dict(errors) or 'none'}")


if __name__ == "__main__":
    main()
