"""Writing a bot in the browser. static/drafts.js is the other end."""

import msgspec
from django.contrib import messages
from django.db.models import QuerySet
from django.http import Http404, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone

from arena.errors import UsageError
from arena.web import drafts, starters, uploads
from arena.web.draft_files import MOST_BYTES, TOO_LONG, for_editing
from arena.web.errors import Refused
from arena.web.listener import arrival
from arena.web.models import Draft, Upload
from arena.web.pages import number_in
from arena.web.roles import MemberRequest
from arena.web.views.versions import LISTED_VERSIONS
from arena.web.worker.tasks import read_upload


def editor(request: MemberRequest) -> HttpResponse:
    account, team = request.user, request.team
    draft, own = _opened(request), drafts.of(account, team)
    base = draft.base if draft.base and draft.base.team_id == team.pk else None
    later = _with_files(request).filter(number__gt=base.number if base else 0).order_by("number")
    last_try = drafts.tries(account, team).last()
    context = {
        "draft": draft,
        "opened": {
            "owner": f"{account.pk} {request.event.pk}",
            "id": draft.pk,
            "title": draft.title,
            "version": base and base.number,
            "files": draft.files,
            "after": [draft.stamp] if draft.pk else [],
        },
        "drafts": own.defer("files"),
        "languages": starters.languages(request.event),
        "versions": _with_files(request).order_by("-number")[:LISTED_VERSIONS],
        "newer": later.last() if draft.pk else None,
        "lateness": uploads.lateness(team, timezone.now()),
        "job": last_try if last_try and last_try.options.get("draft") == (draft.pk or 0) else None,
        "tries_used": drafts.counted_tries(account, team).count(),
    }
    response = render(request, "editor.html", context)
    response["Cache-Control"] = "no-store"  # or Back would bring an earlier text
    return response


def save(request: MemberRequest) -> HttpResponse:
    if int(request.headers.get("Content-Length") or 0) > 4 * MOST_BYTES:
        raise UsageError(TOO_LONG)
    try:
        sent = msgspec.json.decode(request.body, type=drafts.Save)
    except ValueError:
        raise UsageError("The draft could not be read. Reload the page.") from None
    return JsonResponse({"id": drafts.save(request.user, request.team, sent).pk})


def try_out(request: MemberRequest) -> HttpResponse:
    job = drafts.ask_for_try(_as_sent(request), request.team)
    return JsonResponse({"address": reverse("tried", args=[job.pk])})


def tried(request: MemberRequest, job_id: int) -> HttpResponse:
    job = get_object_or_404(drafts.tries(request.user, request.team), pk=job_id)
    used = drafts.counted_tries(request.user, request.team).count()
    return render(request, "tried.html", {"job": job, "tries_used": used})


def submit(request: MemberRequest) -> HttpResponse:
    upload = drafts.submit(_as_sent(request), request.team, arrival(request))
    return redirect("version", upload.number)


def delete(request: MemberRequest, draft_id: int) -> HttpResponse:
    get_object_or_404(drafts.of(request.user, request.team), pk=draft_id).delete()
    messages.success(request, "The draft is deleted.")
    return redirect("editor")


def _as_sent(request: MemberRequest) -> Draft:
    """With just the text that the page shows."""
    own = drafts.of(request.user, request.team)
    if draft := own.filter(stamp=request.POST.get("stamp", "")).first():
        return draft
    raise Refused(409, "This draft was changed or deleted in another window. Reload the page.")


def _opened(request: MemberRequest) -> Draft:
    """What the address names, or else the latest work. A new draft is stored at its first save."""
    own, asked = drafts.of(request.user, request.team), request.GET
    if "starter" in asked:
        return _from_starter(request, asked["starter"])
    if "version" in asked:
        found = get_object_or_404(_with_files(request), number=number_in(asked, "version"))
        return _from_version(found)
    if draft := own.filter(pk=number_in(asked, "draft")).first() or own.first():
        return draft
    if request.team.playing:
        return _from_version(request.team.playing)
    return _from_starter(request, next(iter(starters.languages(request.event))))


def _from_starter(request: MemberRequest, language: str) -> Draft:
    if (title := starters.languages(request.event).get(language)) is None:
        raise Http404
    tree = starters.starter(language, request.event.settings.generic)
    return Draft(title=f"{title} starter", files=for_editing(tree, ""))


def _from_version(upload: Upload) -> Draft:
    uploads.require_files(upload)
    bot = read_upload(upload.source, upload.team.name)
    if not bot.files:
        raise UsageError(f"Version {upload.number} cannot be opened. {bot.problem}")
    files = for_editing(bot.read_files(), bot.stem)
    return Draft(title=f"Version {upload.number}", files=files, base=upload)


def _with_files(request: MemberRequest) -> QuerySet[Upload]:
    kept = request.team.uploads.exclude(status=Upload.Status.DELETED)
    return kept.defer("verdict", "build_log", "printed")
