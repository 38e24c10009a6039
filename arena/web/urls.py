"""Every route of the server."""

from django.urls import include, path, re_path

from arena.web import errors
from arena.web.views import account, api, games, handout, joining, public, versions

urlpatterns = [
    path("static/<name>", public.static, name="static"),
    path("healthz", public.health, name="health"),
    path("login", joining.login, name="login"),
    path("logout", joining.logout, name="logout"),
    path("join", joining.join, name="join"),
    path("invitation/<secret>", joining.invitation, name="invitation"),
    path("handout/", handout.handout, name="handout"),
    path("handout/<name>", handout.handout, name="handout-file"),
    path("starters/<language>.zip", handout.starter, name="starter"),
    path("account/", account.overview, name="account"),
    path("account/password", account.password, name="password"),
    path("account/team", account.team, name="team"),
    path("account/team/code", account.renew_team_code, name="renew-team-code"),
    path("account/tokens", account.make_token, name="make-token"),
    path("account/tokens/<int:token_id>/revoke", account.revoke_token, name="revoke-token"),
    path("my/", versions.overview, name="my-bot"),
    path("my/upload", versions.upload, name="upload"),
    path("my/versions/<int:number>", versions.version, name="version"),
    path("my/versions/<int:number>/source", versions.source, name="source"),
    path("my/versions/<int:number>/play", versions.go_back, name="go-back"),
    path("my/games", games.games, name="games"),
    path("my/matches", games.matches, name="matches"),
    path("my/matches/new", games.ask_for_match, name="ask-for-match"),
    path("my/matches/<int:job_id>", games.match, name="match"),
    path("my/report", games.report, name="report"),
    path("api/v1/leaderboard", api.leaderboard, name="api-leaderboard"),
    path("api/v1/submissions", api.submissions, name="api-submissions"),
    path("api/v1/submissions/<int:upload_id>", api.submission, name="api-submission"),
    path("organiser/", include("arena.web.views.organiser")),
    path("", public.site, name="site"),
    re_path(r"^(?!api/)(?P<path>.+\.\w+)$", public.site, name="site-file"),
]

handler400 = errors.bad_request
handler403 = errors.forbidden
handler404 = errors.not_found
handler500 = errors.server_error
