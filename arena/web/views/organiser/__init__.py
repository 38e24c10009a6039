"""The organiser's pages, under /organiser/."""

from functools import partial

from arena.web.roles import organiser
from arena.web.views.organiser import (
    events,
    invitations,
    overview,
    people,
    person,
    rounds,
    settings,
)

urlpatterns = [
    organiser.get("", overview.overview, "organiser"),
    organiser.get("log", overview.log, "log"),
    organiser.form("new-event", events.new, "new-event"),
    organiser.post("delete-event", events.delete, "delete-event"),
    organiser.form("settings", settings.settings, "settings"),
    organiser.post("freeze", settings.freeze, "freeze"),
    organiser.post("join-code", settings.join_code, "join-code"),
    organiser.form("people", invitations.people, "people"),
    organiser.post("people/apply", invitations.apply, "apply-roster"),
    organiser.get("people/links", invitations.links, "links"),
    organiser.post("people/<int:account_id>/link", invitations.link, "new-link"),
    organiser.form("people/<int:account_id>", person.person, "person"),
    organiser.post("people/<int:account_id>/move", person.move, "move-person"),
    organiser.post("people/<int:account_id>/role", person.role, "set-role"),
    organiser.post("people/<int:account_id>/remove", person.remove, "remove-person"),
    organiser.post("people/<int:account_id>/merge", person.merge, "merge-person"),
    organiser.form("people/<int:account_id>/erase", person.erase, "erase-person"),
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
    organiser.post("rounds/<int:job_id>/mark", rounds.set_mark, "set-mark"),
    organiser.get("rounds/<int:job_id>/grades", rounds.grades, "grades"),
    organiser.get("rounds/<int:job_id>/feedback", rounds.feedback, "feedback"),
    organiser.post("rounds/<int:job_id>/gradebook", rounds.gradebook, "gradebook"),
]
