"""The final and grading rounds, which the worker plays, and the downloads that come of them."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

from django import forms
from django.db import transaction
from django.db.models import QuerySet
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect

from arena.errors import UsageError
from arena.feedback.grade_pages import FOLDER_NAME
from arena.files import file_stem
from arena.publish.grades import grade_sheet
from arena.settings import load_settings
from arena.standings.grades import grading_stage
from arena.store import GRADE, open_results
from arena.submissions.manifest import MAX_NAME
from arena.web.downloads import download, zipped
from arena.web.models import Event, Job
from arena.web.roles import MemberRequest
from arena.web.views.joining import refusals_shown
from arena.web.views.organiser.common import csv_link, on_disk, page, record
from arena.web.worker import supervisor
from arena.workflows.gradebook import fill_gradebook
from arena.workflows.progress import Progress, Reporter
from arena.workflows.setup import shipped_bots


class _RoundForm(forms.Form):
    """Its fields have the names of arena.toml's settings. An empty one leaves it to that file."""

    finish_in = forms.CharField(
        label="Time limit", required=False, max_length=40, help_text="Optional, such as 20m or 2h."
    )

    def __init__(self, event: Event, data: Any, prefix: str) -> None:
        super().__init__(data, prefix=prefix)

    def clean_finish_in(self) -> str:
        typed: str = self.cleaned_data["finish_in"]
        try:
            load_settings({"finish_in": typed or None}, path=Path(os.devnull))
        except UsageError as error:
            raise forms.ValidationError(str(error).replace("--finish-in", "This", 1)) from None
        return typed


class FinalForm(_RoundForm):
    top = forms.IntegerField(label="Places to settle", min_value=1, max_value=1000, initial=3)
    field_order = ("top",)


class GradingForm(_RoundForm):
    stage = forms.CharField(
        label="Name",
        max_length=MAX_NAME,
        initial=GRADE,
        help_text="A new name deals afresh. The latest one takes in late and changed bots.",
    )
    against = forms.MultipleChoiceField(
        label="Baselines",
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )
    regrade = forms.BooleanField(
        label="Take late and changed bots into an earlier round",
        required=False,
        help_text="Otherwise a round that a later one has followed keeps the bots that it had.",
    )
    deals = forms.IntegerField(
        label="Deals",
        required=False,
        min_value=1,
        max_value=10**6,
        help_text="Optional. The usual 1,000 give a score to about 2 points either way.",
    )
    field_order = ("stage", "against", "deals", "finish_in")

    def __init__(self, event: Event, data: Any, prefix: str) -> None:
        super().__init__(event, data, prefix)
        against, settings = self.fields["against"], event.settings
        assert isinstance(against, forms.ChoiceField)
        against.choices = [(name, name) for name in shipped_bots(settings.generic)]
        usual = ", ".join(Path(name).stem for name in settings.baselines)
        against.help_text = f"With none: those of the earlier round, or else {usual}."


class GradebookForm(forms.Form):
    file = forms.FileField(label="Your gradebook", help_text="As CSV, from your course system.")
    column = forms.CharField(
        label="Column",
        required=False,
        max_length=200,
        help_text="The heading of the column to fill, or part of it, if there are several.",
    )
    points = forms.FloatField(
        label="Points",
        required=False,
        min_value=0.01,
        max_value=10**6,
        help_text="What the marks are out of, if the file does not say.",
    )


_FORMS: dict[str, type[_RoundForm]] = {"final": FinalForm, "grade": GradingForm}


def _rounds(request: MemberRequest) -> QuerySet[Job]:
    return request.event.jobs.exclude(kind=Job.Kind.MATCH).order_by("-pk")


def rounds(request: MemberRequest, **given: object) -> HttpResponse:
    blank = {kind: form(request.event, None, kind) for kind, form in _FORMS.items()}
    return page(request, "rounds", jobs=_rounds(request), **(blank | given))


@transaction.atomic
def start(request: MemberRequest, kind: str) -> HttpResponse:
    form = _FORMS[kind](request.event, request.POST, kind)
    if form.is_valid() and request.event.jobs.filter(kind=kind, status__in=Job.UNFINISHED).exists():
        form.add_error(None, "One is under way. Wait for it, or cancel it.")
    if form.errors:
        return rounds(request, **{kind: form})
    job = request.event.jobs.create(
        kind=kind, options={k: v for k, v in form.cleaned_data.items() if v}
    )
    record(request, f"Started the {job}.")
    return redirect("round", job.pk)


def result(request: MemberRequest, job_id: int, form: GradebookForm | None = None) -> HttpResponse:
    job, doing = (
        get_object_or_404(_rounds(request), pk=job_id),
        supervisor.health(request.event).doing,
    )
    return page(request, "round", job=job, form=form or GradebookForm(), doing=doing)


@transaction.atomic
def cancel(request: MemberRequest, job_id: int) -> HttpResponse:
    job = get_object_or_404(_rounds(request), pk=job_id)
    why = "It was cancelled. Start it again to go on from the games that it has played."
    if job.move_to(Job.Status.FAILED, error=why):
        record(request, f"Cancelled the {job}.")
    return redirect("round", job.pk)


def _graded(request: MemberRequest, job_id: int) -> tuple[Job, str]:
    job = get_object_or_404(
        request.event.jobs, pk=job_id, kind=Job.Kind.GRADE, status=Job.Status.DONE
    )
    return job, (job.result or {})["stage"]


def grades(request: MemberRequest, job_id: int) -> HttpResponse:
    _, stage = _graded(request, job_id)
    with open_results(request.event.settings.results) as results:
        text = grade_sheet(grading_stage(results, stage)).render("csv")
    return download(text.encode(), f"{file_stem(stage)}.csv")


def feedback(request: MemberRequest, job_id: int) -> HttpResponse:
    name = file_stem(_graded(request, job_id)[1])
    folder = request.event.settings.results / FOLDER_NAME / name
    if not folder.is_dir():
        raise Http404
    return download(zipped(folder, name), f"{name}-feedback.zip")


def gradebook(request: MemberRequest, job_id: int) -> HttpResponse:
    (job, stage), form = _graded(request, job_id), GradebookForm(request.POST, request.FILES)
    if form.is_valid():
        file, news = form.cleaned_data.pop("file"), list[Progress]()
        typed = {name: value for name, value in form.cleaned_data.items() if value}
        settings = replace(request.event.folder.settings(), stage=stage, **typed)
        with refusals_shown(form), on_disk(file) as path:
            filled = fill_gradebook(path, settings, Reporter(news.append), typed, on_a_server=True)
            record(request, f"Filled in {path.name} from the {job}.")
            saved = {"name": f"{path.stem}-filled.csv", "sheet": csv_link(filled.content)}
            return page(request, "gradebook", job=job, filled=filled, news=news, **saved)
    return result(request, job_id, form)
