"""What several of the organiser's pages need."""

import base64
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

from django import forms
from django.contrib import messages
from django.core.files.uploadedfile import UploadedFile
from django.core.validators import MaxValueValidator, MinValueValidator
from django.http import HttpResponse
from django.shortcuts import render

from arena.errors import ArenaError, UsageError
from arena.files import file_stem
from arena.web.models import Action
from arena.web.roles import MemberRequest
from arena.web.wording import for_the_site


def record(request: MemberRequest, what: str) -> None:
    """Logs an action, and confirms it on the next page."""
    Action.objects.create(event=request.event, who=request.user.name, what=what)
    messages.success(request, what)


def page(request: MemberRequest, name: str, /, **context: object) -> HttpResponse:
    return render(request, f"organiser/{name}.html", context)


def text_field(label: str, most: int, help_text: str = "", rows: int = 0) -> forms.CharField:
    """Like the others here, it may be left empty."""
    widget = forms.Textarea({"rows": rows}) if rows else None
    return forms.CharField(
        label=label, max_length=most, help_text=help_text, widget=widget, required=False
    )


def whole_field(label: str, least: int, most: int, help_text: str = "") -> forms.IntegerField:
    return forms.IntegerField(
        label=label, min_value=least, max_value=most, help_text=help_text, required=False
    )


def number_field(label: str, least: float, most: float, help_text: str = "") -> forms.FloatField:
    return forms.FloatField(
        label=label, min_value=least, max_value=most, help_text=help_text, required=False
    )


def baselines_field(choices: dict[str, str], help_text: str) -> forms.MultipleChoiceField:
    boxes = forms.CheckboxSelectMultiple
    return forms.MultipleChoiceField(
        label="Baselines", choices=choices, help_text=help_text, widget=boxes, required=False
    )


def time_field(label: str, help_text: str) -> forms.DateTimeField:
    """Django refuses a time that a change of the clocks skips or repeats."""
    years = "Give a year from 2001 to 2999."
    return forms.DateTimeField(
        label=label,
        help_text=help_text,
        required=False,
        widget=forms.DateTimeInput({"type": "datetime-local"}, "%Y-%m-%dT%H:%M"),
        validators=[
            MinValueValidator(datetime(2001, 1, 1, tzinfo=UTC), years),
            MaxValueValidator(datetime(3000, 1, 1, tzinfo=UTC), years),
        ],
    )


@contextmanager
def on_disk(file: UploadedFile) -> Iterator[Path]:
    """For the readers of sheets, which take a path. Their refusals name the file alone."""
    with tempfile.TemporaryDirectory(prefix="arena-sheet-") as scratch:
        path = Path(scratch, file_stem(file.name or "") or "sheet.csv")
        with path.open("wb") as copy:
            copy.writelines(file.chunks())
        try:
            yield path
        except ArenaError as error:
            raise UsageError(for_the_site(str(error), path.parent)) from error


def csv_link(content: bytes) -> str:
    """The file itself as a link, so that the server need not keep links or marks."""
    return f"data:text/csv;base64,{base64.b64encode(content).decode()}"
