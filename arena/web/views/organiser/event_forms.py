"""What an organiser can choose for an event. Most fields have the names of arena.toml's keys."""

import re
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any
from zoneinfo import available_timezones

from django import forms

from arena.catalogue import DEFAULT_NAME, named_games
from arena.limits import Limits
from arena.web.application import current_folder
from arena.web.event_files import game_files
from arena.web.event_settings import time_setting
from arena.web.events import INHERITED
from arena.web.models import Event, Site
from arena.web.names import MAX_NAME
from arena.web.views.organiser.common import (
    baselines_field,
    number_field,
    text_field,
    time_field,
    whole_field,
)
from arena.workflows.setup import shipped_bots

Visibility = Event.Visibility
ROW = "title", "opens", *INHERITED
_CASES = "failed", "missing", "disqualified"
_IN_GRADING = "late_penalty", "late_days", "scale", *_CASES
_GAME = "rules", "seats", "rule", "opening"
_LIMITS = "move_time", "game_time", "start_time", "memory", "processes", "disk"
_STEP = r"(\d+(?:\.\d+)?) *%? *(?:=|:|->|→) *(\d+(?:\.\d+)?) *%?"


@cache
def zones() -> list[str]:
    """Names such as EST would be an hour out for half of the year."""
    places = (name for name in available_timezones() if "/" in name and name[:4] != "Etc/")
    return ["UTC", *sorted(places)]


def _percent(share: float) -> str:
    return f"{share * 100:g}"


class _EventForm(forms.Form):
    """What can be chosen at the start, and changed later."""

    title = forms.CharField(label="Title", max_length=80)
    visibility = forms.ChoiceField(
        label="Who sees the leaderboard",
        choices={
            Visibility.PUBLIC: "Everybody, with real names",
            Visibility.MEMBERS: "Only those who have logged in",
            Visibility.ANONYMOUS: "Everybody, with pseudonyms for names",
        },
    )
    real_names = forms.BooleanField(label="Show real names", required=False)
    opens = time_field("Opens", "Leave it empty to open at once.")
    deadline = time_field("Deadline", "Without a late policy, it ends uploads.")
    late_penalty = number_field("Late penalty", 0, 100, "In % of the points, for each day begun.")
    late_days = whole_field("Late days", 0, 3650, "How long late work is taken.")
    against = baselines_field({}, "What bots are graded against. With none, the game's usual one.")
    scale = text_field(
        "Scale",
        1000,
        "From score to mark, both in %, as in 0=0, 50=50, 70=100. With none, they are the same.",
    )
    points = number_field("Points", 0.01, 999_999, "What a mark is out of.")
    failed = number_field(
        "Mark for a bot that fails", 0, 100, "In %. With none, you decide each case."
    )
    missing = number_field("Mark for no upload", 0, 100)
    disqualified = number_field("Mark if disqualified", 0, 100)
    team_size = whole_field("Largest team", 1, 100, "With 1, everybody works alone.")
    upload_quota = whole_field(
        "Uploads in 24 hours", 0, 100_000, "For each team. 0 closes uploads."
    )
    review_quota = whole_field(
        "Reviews in 24 hours", 0, 1000, "“Why does it lose?”, for each team. 0 turns it off."
    )
    try_quota = whole_field(
        "Tries in 24 hours", 0, 10_000, "In the editor, for each person. 0 turns it off."
    )
    disk_quota = whole_field("Disk for each team", 1, 1 << 20, "In MiB.")

    def __init__(self, data: Any, event: Event, generic: bool) -> None:
        settings, marking = event.settings, event.marking
        steps = (f"{_percent(score)}={_percent(share)}" for score, share in marking.scale)
        initial = {name: getattr(event, name) for name in ROW} | {
            "opens": event.opens and event.opens.replace(second=0, microsecond=0),
            "deadline": event.deadline and event.deadline.replace(second=0, microsecond=0),
            "late_penalty": _percent(marking.late.penalty) if marking.late.penalty else None,
            "late_days": marking.late.days,
            "against": list(settings.against),
            "scale": ", ".join(steps),
            "points": settings.points and f"{settings.points:g}",
        }
        shares = {case: one for case, one in marking.cases.items() if not isinstance(one, str)}
        initial |= {case: _percent(share) for case, share in shares.items()}
        super().__init__(data, initial=initial)
        baselines = {name: Path(name).stem for name in (*shipped_bots(generic), *settings.against)}
        self._offer("against", baselines)
        self._need_consent: tuple[str, ...] = ()
        if event.visibility == Visibility.ANONYMOUS:
            self._need_consent, self._why = (Visibility.PUBLIC, Visibility.MEMBERS), "is anonymous"
            hint = "Tick this to leave the pseudonyms. Whoever saw both boards can match them up."
        elif event.visibility == Visibility.MEMBERS and Site.get().has_class:
            self._need_consent, self._why = (Visibility.PUBLIC,), "has students' names"
            hint = "Tick this to show your students' names to everybody."
        else:
            del self.fields["real_names"]
            return
        self.fields["real_names"].help_text = hint

    def _offer(self, name: str, choices: dict[str, str]) -> None:
        field = self.fields[name]
        assert isinstance(field, forms.ChoiceField)
        field.choices = choices

    def clean_real_names(self) -> None:
        chosen = self.cleaned_data.get("visibility")
        is_new = chosen in self._need_consent and "visibility" in self.changed_data
        if is_new and not self.cleaned_data["real_names"]:
            raise forms.ValidationError(f"The board {self._why}. Tick this if names are meant.")

    def clean_deadline(self) -> datetime | None:
        deadline: datetime | None = self.cleaned_data["deadline"]
        if deadline and (opens := self.cleaned_data.get("opens")) and deadline <= opens:
            raise forms.ValidationError("Give a time after the one at which it opens.")
        return deadline

    def clean_late_penalty(self) -> float | None:
        percent: float | None = self.cleaned_data["late_penalty"]
        if percent and percent < 1:
            raise forms.ValidationError("Give a percentage of 1 or more, as in 10 for a tenth.")
        return round(percent / 100, 9) if percent else None

    def clean_scale(self) -> list[list[float]] | None:
        typed = self.cleaned_data["scale"]
        steps = [[float(one) for one in step] for step in re.findall(_STEP, typed)]
        scores, marks = ([step[at] for step in steps] for at in (0, 1))
        if re.sub(_STEP, "", typed).strip(" ,;") or (steps and max(scores) <= 1):
            raise forms.ValidationError("Give pairs of percentages, as in 0=0, 50=50, 70=100.")
        if scores != sorted(set(scores)) or marks != sorted(marks):
            raise forms.ValidationError("Scores must rise, and marks must not fall.")
        if steps and (scores[-1] > 100 or marks[-1] > 200):
            raise forms.ValidationError("A score is at most 100, and a mark at most 200.")
        return [[round(one / 100, 9) for one in step] for step in steps] or None

    def row(self, names: list[str]) -> dict[str, Any]:
        """The fields of an `Event` that are among these. An empty number stays as it was."""
        given = {name: self.cleaned_data[name] for name in ROW if name in names}
        return {name: one for name, one in given.items() if one is not None or name == "opens"}

    def written(self, names: list[str], zone: str) -> dict[tuple[str, ...], Any]:
        """And those that are keys of arena.toml."""
        changes: dict[tuple[str, ...], Any] = {}
        for name in names:
            value = self.cleaned_data[name]
            if name == "deadline":
                changes["due",] = time_setting(value, zone)
            elif name in _CASES and value is not None:
                changes["grading", name] = round(value / 100, 9)
            elif name in _IN_GRADING:
                changes["grading", name] = value
            elif name in ("against", "points", "deals", *_GAME, *_LIMITS):
                changes[name,] = None if value in ([], {}) else value
        return changes


class SettingsForm(_EventForm):
    """It sends back what it first showed, so that only what was edited on the page is changed."""

    time_zone = forms.ChoiceField(
        label="Time zone",
        choices=lambda: [(zone, zone.replace("_", " ")) for zone in zones()],
        help_text="Every time, in every event, is typed and shown in this zone.",
    )

    def __init__(self, data: Any, event: Event) -> None:
        super().__init__(data, event, event.settings.generic)
        self.initial = {**self.initial, "time_zone": Site.get().time_zone}
        for name, field in self.fields.items():
            field.show_hidden_initial = name != "real_names"


class NewEventForm(_EventForm):
    name = forms.CharField(
        label="Name", max_length=MAX_NAME, help_text="For its address and its folder, as in hw2."
    )
    rules = forms.ChoiceField(label="Game")
    seats = whole_field("Seats", 2, 100, "Leave it empty for the game's usual number.")
    rule = text_field(
        "House rules", 4000, "One on each line, as in jump_in=true or powers.7=lower.", rows=2
    )
    opening = whole_field("Random opening moves", 0, 10_000, "Only for games other than Palace.")
    deals = whole_field("Deals", 1, 10**6, "The most that the ladder plays between the same bots.")
    move_time = number_field("Seconds for a move", 0.001, 86_400)
    game_time = number_field("Seconds for a round", 0.001, 86_400, "Leave it empty for no limit.")
    start_time = number_field("Seconds to start", 0.001, 86_400)
    memory = whole_field("Memory", 1, 1 << 20, "In MiB.")
    processes = whole_field("Processes", 1, 4096)
    disk = whole_field("Temporary files", 0, 1 << 20, "In MiB.")

    def __init__(self, data: Any, like: Event | None) -> None:
        super().__init__(data, like or Event.first(), generic=False)
        self._like = like
        settings = like.settings if like else None
        files = {name: f"The file {name}" for name in game_files(current_folder(), settings)}
        self._offer("rules", files | named_games())
        limits = settings.limits if settings else Limits()
        kept = {name: self.initial[name] for name in (self.initial if like else ROW)}
        initial = kept | {name: getattr(limits, name) for name in _LIMITS}
        initial |= {"title": None, "opens": None, "deadline": None, "rules": DEFAULT_NAME}
        if settings:
            game, changes = settings.rules.as_typed()
            initial |= {
                "rules": game,
                "rule": "\n".join(f"{key}={value}" for key, value in changes.items()),
                "seats": settings.rules.seats if "seats" in settings.given else None,
                "opening": settings.rules.opening if "opening" in settings.given else None,
                "deals": settings.deals,
            }
        else:
            self._offer("against", {name: name for name in shipped_bots()})
        self.initial = initial

    def clean_rule(self) -> dict[str, str]:
        lines = filter(str.strip, self.cleaned_data["rule"].splitlines())
        pairs = [[part.strip() for part in line.partition("=")] for line in lines]
        if not all(key and value for key, _, value in pairs):
            raise forms.ValidationError("Write each as KEY=VALUE, on a line of its own.")
        return {key: value.strip('"') for key, _, value in pairs}

    def settings(self, zone: str) -> dict[tuple[str, ...], Any]:
        """How it differs from the event that it is like."""
        names = list(self.changed_data)
        if self._like is None or set(names) & set(_GAME):
            names += [*_GAME, "against"]
        return self.written(names, zone)
