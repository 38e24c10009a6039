"""The organiser's pages, under /organiser/."""

from django.urls import URLPattern

urlpatterns: list[URLPattern] = []
