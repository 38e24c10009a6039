"""Why a version loses: asking for its review, and reading it."""

import zlib

from django.http import Http404, HttpResponse
from django.shortcuts import redirect

from arena.web import reviews
from arena.web.errors import refusal_of
from arena.web.middleware import standalone_page
from arena.web.models import Job
from arena.web.roles import MemberRequest
from arena.web.views.versions import own_page, own_upload


def review(request: MemberRequest, number: int) -> HttpResponse:
    upload = own_upload(request, number)
    asked = reviews.of_version(upload)
    job = asked.last()
    return own_page(
        request,
        "review",
        upload=upload,
        job=job,
        position=job and job.status == Job.Status.QUEUED and reviews.place_in_queue(job),
        done=asked.filter(page__isnull=False).last(),
        refusal=refusal_of(reviews.require_may_ask, upload),
        used=reviews.counted_reviews(request.team).count(),
    )


def ask(request: MemberRequest, number: int) -> HttpResponse:
    reviews.ask_for_review(own_upload(request, number))
    return redirect("review", number)


def page(request: MemberRequest, number: int) -> HttpResponse:
    kept = reviews.of_version(own_upload(request, number)).filter(page__isnull=False)
    if packed := kept.values_list("page", flat=True).last():
        return standalone_page(zlib.decompress(packed))
    raise Http404
