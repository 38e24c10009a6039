"""A whole term on a real server, in Chromium: two assignments, their marks, and a restore."""

import csv
import re
import tarfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from tests.support import BOTS, add_shipped, arena, arena_process, exported
from tests.web.clients import PASSWORD
from tests.web.running import serving

FIRST_ROSTER = "id,name,group\n1,Ada O'Brien,Otters\n2,मीरा,Otters\n3,Cy,Herons\n"
SECOND_ROSTER = "id,name,group\n1,Ada O'Brien,Otters\n2,मीरा,Herons\n3,Cy,Herons\n4,Dee,Otters\n"
ADA, MIRA = "Ada O'Brien", "मीरा"


def typed_time(**from_now):
    return f"{datetime.now(UTC) + timedelta(**from_now):%Y-%m-%dT%H:%M}"


class Visitor:
    """Goes only where the pages lead."""

    def __init__(self, page):
        self.page = page

    def follow(self, *names):
        for name in names:
            self.page.get_by_role("link", name=name, exact=True).first.click()
            self.page.wait_for_load_state()

    def send(self, button, fields=()):
        for label, value in dict(fields).items():
            field = self.page.get_by_label(label, exact=True)
            field.set_input_files(value) if isinstance(value, Path) else field.fill(value)
        with self.page.expect_navigation():
            self.page.get_by_role("button", name=button, exact=True).click()

    def sees(self, text):
        from playwright.sync_api import expect

        expect(self.page.locator("body")).to_contain_text(text)

    def saves(self, name):
        with self.page.expect_download() as download:
            self.page.get_by_role("link", name=name).click()
        text = Path(download.value.path()).read_text("utf-8-sig")
        return list(csv.DictReader(text.splitlines()))

    def uploads(self, event, bot):
        self.follow("Events", event)
        self.page.locator("[type=file]").set_input_files(BOTS / bot)
        self.send("Upload")
        self.sees("It is rated")

    def mark(self, event):
        self.follow("Events", event, "Mark")
        return self.page.locator(".mark").inner_text()


@pytest.mark.slow
def test_a_term(tmp_path, visit):
    def enters(address):
        visitor = Visitor(visit(f"{server.url}/", address.removeprefix(f"{server.url}/")))
        if address == server.organiser_link:
            visitor.page.get_by_label("Your name").fill("teacher")
        visitor.send("Make my account", {"New password": PASSWORD, "The same again": PASSWORD})
        return visitor

    def gives(roster):
        (file := tmp_path / "roster.csv").write_text(roster, encoding="utf-8")
        teacher.follow("People")
        teacher.send("Make invitations", {"A roster": file})
        return {row["name"]: enters(row["link"]) for row in teacher.saves("Save them as CSV")}

    def grades():
        teacher.follow("Rounds")
        teacher.send("Start grading", {"Deals": "10"})
        teacher.sees("Scores against random")
        teacher.send("Release the marks")
        return {row["name"]: row for row in teacher.saves("All scores as CSV")}

    def points(mark):
        return float(re.match(r"[\d.]+", mark)[0])

    (root := tmp_path / "course").mkdir()
    (root / "arena.toml").write_text("deals = 2\njobs = 1\n")
    add_shipped(root, "random.py", "rank_order.py")
    with serving(root) as server:
        teacher = enters(server.organiser_link)
        teacher.follow("New event")
        teacher.page.get_by_label("random", exact=True).check()
        marking = {"Points": "20", "Scale": "0=0, 100=50", "Deadline": typed_time(days=1)}
        teacher.send("Make the event", {"Name": "hw1", "Title": "Homework 1"} | marking)
        students = gives(FIRST_ROSTER)
        students[ADA].uploads("Homework 1", "rank_order.py")

        teacher.follow("Settings")
        teacher.send("Save", {"Deadline": typed_time(hours=-1)})
        students["Cy"].follow("Events", "Homework 1")
        students["Cy"].sees("The deadline passed")
        teacher.follow("People", "Herons")
        teacher.send("Save the extension", {"Its own deadline": typed_time(days=1)})
        students["Cy"].uploads("Homework 1", "random.py")
        first = grades()
        marks = {name: student.mark("Homework 1") for name, student in students.items()}
        assert marks[ADA] == marks[MIRA]
        for name, team in ((ADA, "Otters"), ("Cy", "Herons")):
            assert points(marks[name]) == pytest.approx(10 * float(first[team]["score"]), abs=0.01)
        students["Cy"].follow("Read the feedback")
        students["Cy"].sees("Herons")
        students["Cy"].page.go_back()

        students |= gives(SECOND_ROSTER)
        teacher.sees("Moves from Otters to Herons")
        teacher.send("Apply the changes")
        teacher.follow("New event")
        rules = {"House rules": "jump_in=true", "Seats": "3", "Late penalty": "10"}
        late = {"Name": "hw2", "Title": "Homework 2", "Deadline": typed_time(hours=-1)}
        teacher.send("Make the event", late | rules)
        students[MIRA].uploads("Homework 2", "rank_order.py")
        students[MIRA].follow("Handout")
        students[MIRA].sees("loses 10% of the points")
        second = grades()
        assert [name for name, row in second.items() if row["score"]] == ["Herons"]
        assert second["Herons"]["version"] != first["Herons"]["version"]
        later = students["Cy"].mark("Homework 2")
        assert points(later) == pytest.approx(
            max(10 * float(second["Herons"]["score"]) - 2, 0), abs=0.01
        )
        for name, event in (("Dee", "Homework 1"), (ADA, "Homework 2")):
            students[name].mark(event)
            students[name].sees("Nothing was handed in")
        assert students[MIRA].mark("Homework 1") == marks[MIRA]

        arena_process("backup", tmp_path / "restored.tar.gz", cwd=root)
        for visitor in (teacher, *students.values()):
            visitor.page.close()

    root.rename(tmp_path / "lost")
    with tarfile.open(tmp_path / "restored.tar.gz") as archive:
        archive.extractall(tmp_path, filter="tar")
    with serving(tmp_path / "restored") as server:
        mira = Visitor(visit(f"{server.url}/", "login"))
        mira.send("Log in", {"Name": MIRA, "Password": PASSWORD})
        assert (mira.mark("Homework 1"), mira.mark("Homework 2")) == (marks[MIRA], later)
        mira.uploads("Homework 2", "random.py")
        mira.page.close()

    for event, seats in (("hw1", 2), ("hw2", 3)):
        folder = tmp_path / "restored/events" / event
        arena("verify", cwd=folder)
        assert {len(game["places"]) for game in exported(folder)} == {seats}
    (book := tmp_path / "book.csv").write_text("id,name,Mark\n1,Ada,\n3,Cy,\n")
    hw1 = tmp_path / "restored/events/hw1"
    filled = arena("gradebook", book, "--column", "Mark", cwd=hw1).stdout
    on_the_site = [points(marks[name]) for name in (ADA, "Cy")]
    assert [float(row["Mark"]) for row in csv.DictReader(filled.splitlines())] == on_the_site
