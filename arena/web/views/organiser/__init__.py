"""The organiser's pages, under /organiser/."""

from django.urls import path

from arena.web.views.organiser import competition, overview, people, rounds

urlpatterns = [
    path("", overview.overview, name="organiser"),
    path("log", overview.log, name="log"),
    path("settings", competition.settings, name="settings"),
    path("freeze", competition.freeze, name="freeze"),
    path("join-code", competition.join_code, name="join-code"),
    path("people", people.people, name="people"),
    path("people/<int:account_id>/link", people.link, name="new-link"),
    path("teams/<int:team_id>", people.team, name="manage-team"),
    path("teams/<int:team_id>/extension", people.extend, name="extend"),
    path("teams/<int:team_id>/ruling", people.rule, name="rule"),
    path("uploads/<int:upload_id>", people.upload, name="inspect-upload"),
    path("uploads/<int:upload_id>/source", people.source, name="inspect-source"),
    path("rounds", rounds.rounds, name="rounds"),
    path("rounds/final", rounds.start_final, name="start-final"),
    path("rounds/grading", rounds.start_grading, name="start-grading"),
    path("rounds/<int:job_id>", rounds.result, name="round"),
    path("rounds/<int:job_id>/cancel", rounds.cancel, name="cancel"),
    path("rounds/<int:job_id>/grades", rounds.grades, name="grades"),
    path("rounds/<int:job_id>/feedback", rounds.feedback, name="feedback"),
    path("rounds/<int:job_id>/gradebook", rounds.gradebook, name="gradebook"),
]
