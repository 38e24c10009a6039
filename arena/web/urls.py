"""Every route of the server."""

from django.urls import include, path

from arena.web import errors
from arena.web.views import account, api, handout, joining, public, versions

urlpatterns = [
    path("static/<name>", public.static, name="static"),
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
    path("api/v1/submissions", api.submissions, name="api-submissions"),
    path("api/v1/submissions/<int:upload_id>", api.submission, name="api-submission"),
    path("organiser/", include("arena.web.views.organiser")),
]

handler400 = errors.bad_request
handler403 = errors.forbidden
handler404 = errors.not_found
handler500 = errors.server_error
