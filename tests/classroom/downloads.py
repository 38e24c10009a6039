"""Made-up downloads in each course system's layout, and imports of them in this process."""

import io
import zipfile
from typing import NamedTuple

from arena.settings import load_settings
from arena.submissions.unpacking import write_tree
from arena.workflows.importing import import_download
from arena.workflows.progress import Reporter
from arena.workflows.setup import folder_bots

BOT = b"""import json, sys
for line in sys.stdin:
    message = json.loads(line)
    if "id" in message:
        print(json.dumps({"id": message["id"], "move": 0}), flush=True)
"""


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, content in files.items():
            archive.writestr(path, content)
    return data.getvalue()


def gradescope_metadata(submissions):
    """From {number: (time, [(name, sid, email), ...])}."""
    text = "---\n"
    for number, (time, people) in submissions.items():
        text += f"submission_{number}:\n  :submitters:\n"
        for name, sid, email in people:
            text += f"  - :name: {name}\n    :sid: {sid}\n    :email: {email}\n"
        text += f"  :created_at: {time}\n  :history: []\n"
    return text.encode()


def class_download(system, *hand_ins):
    """A file name and its content from each of Student A, Student B and so on."""
    files, submissions = {}, {}
    for number, (file, content) in enumerate(hand_ins, start=1):
        letter = chr(96 + number)
        name, login = f"Student {letter.upper()}", f"login_{letter}"
        attempt = f"Palace_bot_{login}_attempt_2027-03-01-10-00-0{number}"
        path = {
            "canvas": f"{letter}student_100{number}_5000{number}_{file}",
            "moodle": f"{name}_70{number}_assignsubmission_file/{file}",
            "blackboard": f"{attempt}_{file}",
            "brightspace": f"900{number}-555 - {name} - Mar 1, 2027 1000 AM/{file}",
            "gradescope": f"assignment_1_export/submission_{number}/{file}",
            "repositories": f"palace-bot-{login}/{file}",
        }[system]
        files[path] = content
        if system == "blackboard":
            files[f"{attempt}.txt"] = f"Name: {name} ({login})\r\n".encode()
        person = name, f"000{number}", f"{login}@example.org"
        submissions[number] = "2027-03-01 10:00:00.000000000 Z", [person]
    if system == "gradescope":
        files["assignment_1_export/submission_metadata.yml"] = gradescope_metadata(submissions)
    return files


class Result(NamedTuple):
    document: dict
    said: str

    @property
    def entries(self):
        return {entry["name"]: entry for entry in self.document["entries"]}

    @property
    def ids(self):
        return {name: [s["id"] for s in entry["students"]] for name, entry in self.entries.items()}

    @property
    def skipped(self):
        return {skipped["path"]: skipped["reason"] for skipped in self.document["skipped"]}

    def column(self, key):
        return {name: entry[key] for name, entry in self.entries.items()}


def import_files(folder, files, *, unpacked=False, roster=None, due=None):
    """Imports `files`, a tree or a zip's bytes, into folder/bots."""
    export = folder / f"download{len(list(folder.iterdir()))}"
    if unpacked:
        write_tree(files, export)
    else:
        export.write_bytes(files if isinstance(files, bytes) else zipped(files))
    if roster:
        (folder / "roster.csv").write_text(roster, encoding="utf-8")
    return import_from(export, folder, roster=roster and folder / "roster.csv", due=due)


def import_from(export, folder, **flags):
    said = []
    settings = load_settings(flags, folder / "bots")
    reporter = Reporter(said.append)
    imported = import_download(export, folder / "bots", settings, reporter, flags.get("due"))
    return Result(imported.to_dict(), "\n".join(map(str, said)))


def bots_in(folder):
    """As a tournament finds them."""
    return {bot.name: bot for bot in folder_bots(load_settings({}, folder / "bots"))}


def files_of(folder, name):
    top = folder / "bots" / name
    return {p.relative_to(top).as_posix(): p.read_bytes() for p in top.rglob("*") if p.is_file()}


def worksheet(*times, statuses=(), headings="Status,Last modified (submission)"):
    """Moodle's, with a row for each of Student A, Student B and so on."""
    status, time = headings.split(",")
    text = f"Identifier,Full name,{status},Grade,Maximum Grade,{time},Last modified (grade)\n"
    for at, when in enumerate(times):
        state = statuses[at] if statuses else "Submitted for grading"
        text += f'Participant {701 + at},Student {chr(65 + at)},{state},,20.00,"{when}",-\n'
    return text
