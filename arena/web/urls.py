"""Every route of the server, and who may use it."""

from django.urls import include, path, re_path

from arena.web import errors
from arena.web.roles import anyone, member, spectator, with_token
from arena.web.views import (
    account,
    api,
    editor,
    events,
    games,
    handout,
    joining,
    marks,
    play,
    public,
    reviews,
    sign_in,
    versions,
)

_SITE_FILE = r"^(?!api/)(?P<path>.+\.\w+)$"
_EVENT = "api/v1/events/<event>"

urlpatterns = [
    anyone.get("static/<name>", public.static, "static"),
    anyone.get("static/own/<slug:bot>.css", public.own_mark, "own-mark"),
    anyone.get("healthz", public.health, "health"),
    anyone.form("login", joining.login, "login"),
    anyone.get("sign-in", sign_in.begin, "sign-in"),
    anyone.get(sign_in.BACK, sign_in.done, "signed-in"),
    anyone.post("logout", joining.logout, "logout"),
    anyone.form("join", joining.join, "join"),
    anyone.form("invitation/<secret>", joining.invitation, "invitation"),
    anyone.get("events/", events.events, "events"),
    spectator.get("handout/", handout.handout, "handout"),
    spectator.get("handout/<name>", handout.handout, "handout-file"),
    spectator.get("starters/<language>.zip", handout.starter, "starter"),
    member.get("account/", account.overview, "account"),
    member.post("account/password", account.password, "password"),
    member.post("account/team", account.team, "team"),
    member.post("account/team/code", account.renew_team_code, "renew-team-code"),
    member.post("account/tokens", account.make_token, "make-token"),
    member.post("account/tokens/<int:token_id>/revoke", account.revoke_token, "revoke-token"),
    member.get("play/", play.table, "play"),
    member.post("play/new", play.sit_down, "sit-down"),
    member.get("play/look", play.look, "look"),
    member.post("play/move", play.move, "move"),
    member.post("play/leave", play.leave, "leave-table"),
    member.get("editor/", editor.editor, "editor"),
    member.post("editor/save", editor.save, "save-draft"),
    member.post("editor/try", editor.try_out, "try-draft"),
    member.get("editor/tries/<int:job_id>", editor.tried, "tried"),
    member.post("editor/submit", editor.submit, "submit-draft"),
    member.post("editor/drafts/<int:draft_id>/delete", editor.delete, "delete-draft"),
    member.get("my/", versions.overview, "my-bot"),
    member.post("my/upload", versions.upload, "upload"),
    member.get("my/versions/<int:number>", versions.version, "version"),
    member.get("my/versions/<int:number>/source", versions.source, "source"),
    member.post("my/versions/<int:number>/play", versions.go_back, "go-back"),
    member.post("my/versions/<int:number>/delete", versions.delete, "delete-version"),
    member.get("my/versions/<int:number>/review", reviews.review, "review"),
    member.post("my/versions/<int:number>/review/new", reviews.ask, "ask-for-review"),
    member.get("my/versions/<int:number>/review/page", reviews.page, "review-page"),
    member.get("my/game", handout.game, "game-file"),
    member.get("my/games", games.games, "games"),
    member.get("my/matches", games.matches, "matches"),
    member.post("my/matches/new", games.ask_for_match, "ask-for-match"),
    member.get("my/matches/<int:job_id>", games.match, "match"),
    member.get("my/report", games.report, "report"),
    member.get("my/mark", marks.mark, "mark"),
    member.get("my/mark/<int:sheet_id>/feedback", marks.feedback, "own-feedback"),
    with_token("GET", "api/v1/leaderboard", api.leaderboard, "api-leaderboard"),
    with_token("POST", "api/v1/submissions", api.submissions, "api-submissions"),
    with_token("GET", "api/v1/submissions/<int:upload_id>", api.submission, "api-submission"),
    with_token("GET POST", "api/v1/events", api.events, "api-events"),
    with_token("GET", f"{_EVENT}/leaderboard", api.leaderboard, "api-event-leaderboard"),
    with_token("POST", f"{_EVENT}/submissions", api.submissions, "api-event-submissions"),
    path("organiser/", include("arena.web.views.organiser")),
    anyone.get("", public.front, "site"),
    re_path(_SITE_FILE, spectator.guard(public.site, "GET", "HEAD"), name="site-file"),
]

handler400 = errors.bad_request
handler404 = errors.not_found
handler500 = errors.server_error
