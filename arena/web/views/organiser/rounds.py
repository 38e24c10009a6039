"""The final and grading rounds, which the worker plays, and the downloads that come of them."""

import os
from pathlib import Path
from typing import Any

from django import forms
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect

from arena.errors import UsageError
from arena.files import file_stem
from arena.settings import load_settings
from arena.standings.podium import finals, read_final
from arena.store import GRADE
from arena.submissions.archives import zipped
from arena.submissions.manifest import MAX_NAME
from arena.web.downloads import download
from arena.web.marks import Round, open_stage
from arena.web.models import Account, Action, Event, Job
from arena.web.roles import MemberRequest
from arena.web.views.joining import refusals_shown
from arena.web.views.organiser.common import (
    baselines_field,
    csv_link,
    number_field,
    on_disk,
    page,
    record,
    text_field,
    whole_field,
)
from arena.web.wording import for_the_site
from arena.web.worker import supervisor
from arena.workflows.setup import shipped_bots


class _RoundForm(forms.Form):
    """Its fields have the names of arena.toml's settings. An empty one leaves it to that file."""

    finish_in = text_field("Time limit", 40, "Optional, such as 20m or 2h.")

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
    regrade = forms.BooleanField(
        label="Take late and changed bots into an earlier round",
        required=False,
        help_text="Otherwise a round that a later one has followed keeps the bots that it had.",
    )
    deals = whole_field(
        "Deals", 1, 10**6, "Optional. The usual 1,000 give a score to about 2 points either way."
    )

    def __init__(self, event: Event, data: Any, prefix: str) -> None:
        super().__init__(event, data, prefix)
        usual = ", ".join(Path(name).stem for name in event.settings.baselines)
        self.fields["against"] = baselines_field(
            {name: name for name in shipped_bots(event.settings.generic)},
            f"With none: those of the earlier round, or else {usual}.",
        )
        self.order_fields(["stage", "against", "deals", "finish_in"])


class GradebookForm(forms.Form):
    file = forms.FileField(label="Your gradebook", help_text="As CSV, from your course system.")
    column = text_field(
        "Column", 200, "The heading of the column to fill, or part of it, if there are several."
    )
    points = number_field(
        "Points", 0.01, 10**6, "What the marks are out of, if the file does not say."
    )


class MarkForm(forms.Form):
    student = forms.ModelChoiceField(Account.objects.order_by("key"), label="Student")
    mark = text_field(
        "Mark", 20, "Points, or a word such as EX. Leave it empty to go back to the score's mark."
    )


_FORMS: dict[str, type[_RoundForm]] = {"final": FinalForm, "grade": GradingForm}


def _rounds(request: MemberRequest) -> QuerySet[Job]:
    return request.event.jobs.rounds().reverse()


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


def result(request: MemberRequest, job_id: int, **given: object) -> HttpResponse:
    event, job = request.event, get_object_or_404(_rounds(request), pk=job_id)
    said = [job.error] if job.status == Job.Status.FAILED else []
    said += (job.result or {}).get("warnings", [])
    shown = {"job": job, "said": [for_the_site(text, event.folder.root) for text in said]}
    if job.status != Job.Status.DONE:
        return page(request, "round", **shown, doing=supervisor.health(event).doing)
    with open_stage(event, job.result["stage"]) as stage:
        if job.kind == Job.Kind.FINAL:
            is_latest = finals(stage)[-1].stage.name == stage.stage.name
            return page(request, "round", **shown, final=read_final(stage), is_latest=is_latest)
        blank = {"form": GradebookForm(), "mark_form": MarkForm()}
        return page(request, "round", **shown, round=Round(event, stage), **(blank | given))


@transaction.atomic
def cancel(request: MemberRequest, job_id: int) -> HttpResponse:
    job = get_object_or_404(_rounds(request), pk=job_id)
    if job.move_to(Job.Status.CANCELLED):
        record(request, f"Cancelled the {job}.")
    return redirect("round", job.pk)


def _graded(request: MemberRequest, job_id: int) -> tuple[Job, str]:
    job = get_object_or_404(
        _rounds(request), pk=job_id, kind=Job.Kind.GRADE, status=Job.Status.DONE
    )
    return job, job.result["stage"]


@transaction.atomic
def release(request: MemberRequest, job_id: int) -> HttpResponse:
    (job, name), released = _graded(request, job_id), "withdraw" not in request.POST
    sheet, _ = request.event.marksheets.get_or_create(stage=name)
    if sheet.released != released:
        sheet.released = released
        sheet.save()
        record(request, f"{'Released' if released else 'Withdrew'} the marks of the {job}.")
    return redirect("round", job.pk)


def set_mark(request: MemberRequest, job_id: int) -> HttpResponse:
    (job, name), form = _graded(request, job_id), MarkForm(request.POST)
    if form.is_valid():
        student, mark = form.cleaned_data["student"], form.cleaned_data["mark"]
        with refusals_shown(form), open_stage(request.event, name) as stage:
            Round(request.event, stage, student.team_in(request.event)).set_mark(student, mark)
            what = f"Set the mark of {student.name} to {mark}."
            record(request, what if mark else f"Gave {student.name} the score's mark again.")
            return redirect("round", job.pk)
    return result(request, job_id, mark_form=form)


def grades(request: MemberRequest, job_id: int) -> HttpResponse:
    _, name = _graded(request, job_id)
    with open_stage(request.event, name) as stage:
        text = Round(request.event, stage).scores().render("csv")
    return download(text.encode(), f"{file_stem(name)}.csv")


def feedback(request: MemberRequest, job_id: int) -> HttpResponse:
    _, name = _graded(request, job_id)
    with open_stage(request.event, name) as stage:
        pages, top = Round(request.event, stage).feedback(), file_stem(name)
    return download(zipped(pages, top, compress=False), f"{top}-feedback.zip")


def gradebook(request: MemberRequest, job_id: int) -> HttpResponse:
    (job, name), form = _graded(request, job_id), GradebookForm(request.POST, request.FILES)
    if form.is_valid():
        typed = form.cleaned_data
        with (
            refusals_shown(form),
            on_disk(typed["file"]) as path,
            open_stage(request.event, name) as stage,
        ):
            marked = Round(request.event, stage)
            filled, advice = marked.fill(path, typed["column"], typed["points"])
            what = f"Filled in {path.name} from the {job}."
            if what not in Action.objects.order_by("-pk").values_list("what", flat=True)[:1]:
                record(request, what)  # but not again for a reload
            shown = {"job": job, "round": marked, "filled": filled, "advice": advice}
            saved = {"name": f"{path.stem}-filled.csv", "sheet": csv_link(filled.content)}
            return page(request, "gradebook", **shown, **saved)
    return result(request, job_id, form=form)
