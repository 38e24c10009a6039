"""Every route of the server."""

from django.urls import include, path

from arena.web.views import joining, public

urlpatterns = [
    path("static/<name>", public.static, name="static"),
    path("login", joining.login, name="login"),
    path("invitation/<secret>", joining.invitation, name="invitation"),
    path("organiser/", include("arena.web.views.organiser")),
]
