"""The organiser's pages, under /organiser/."""

from functools import partial

from arena.web.roles import organiser
from arena.web.views.organiser import events, overview, people, rounds, settings

urlpatterns = [
    organiser.get("", overview.overview, "organiser"),
    organiser.get("log", overview.log, "log"),
    organiser.form("new-event", events.new, "new-event"),
    organiser.post("delete-event", events.delete, "delete-event"),
    organiser.form("settings", settings.settings, "settings"),
    organiser.post("freeze", settings.freeze, "freeze"),
    organiser.post("join-code", settings.join_code, "join-code"),
    organiser.form("people", people.people, "people"),
    organiser.post("people/<int:account_id>/link", people.link, "new-link"),
    organiser.get("teams/<int:team_id>", people.team_page, "manage-team"),
    organiser.post("teams/<int:team_id>/extension", people.extend, "extend"),
    organiser.post("teams/<int:team_id>/ruling", people.rule, "rule"),
    organiser.get("uploads/<int:upload_id>", people.upload, "inspect-upload"),
    organiser.get("uploads/<int:upload_id>/source", people.source, "inspect-source"),
    organiser.get("rounds", rounds.rounds, "rounds"),
    organiser.post("rounds/final", partial(rounds.start, kind="final"), "start-final"),
    organiser.post("rounds/grading", partial(rounds.start, kind="grade"), "start-grading"),
    organiser.get("rounds/<int:job_id>", rounds.result, "round"),
    organiser.post("rounds/<int:job_id>/cancel", rounds.cancel, "cancel"),
    organiser.post("rounds/<int:job_id>/release", rounds.release, "release"),
    organiser.get("rounds/<int:job_id>/grades", rounds.grades, "grades"),
    organiser.get("rounds/<int:job_id>/feedback", rounds.feedback, "feedback"),
    organiser.post("rounds/<int:job_id>/gradebook", rounds.gradebook, "gradebook"),
]
