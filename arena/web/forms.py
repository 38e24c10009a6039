"""The fields of the forms that authors fill in."""

from typing import Any

from django import forms
from django.contrib.auth.password_validation import validate_password

from arena.web.names import MAX_NAME


def _text(label: str, autocomplete: str = "off", **more: Any) -> forms.CharField:
    attributes = {"autocomplete": autocomplete, "autocapitalize": "none", "spellcheck": "false"}
    return forms.CharField(label=label, widget=forms.TextInput(attributes), **more)


def _password(label: str, autocomplete: str, **more: Any) -> forms.CharField:
    widget = forms.PasswordInput({"autocomplete": autocomplete})
    return forms.CharField(label=label, widget=widget, strip=False, max_length=1000, **more)


class LoginForm(forms.Form):
    name = _text("Name", "username", max_length=200)
    password = _password("Password", "current-password")


class PasswordForm(forms.Form):
    password = _password(
        "New password",
        "new-password",
        help_text="At least 8 characters.",
        validators=[validate_password],
    )
    again = _password("The same again", "new-password")

    def clean_again(self) -> None:
        if self.cleaned_data.get("password") not in (None, self.cleaned_data["again"]):
            raise forms.ValidationError("The two passwords differ. Type them again.")


class ChangePasswordForm(PasswordForm):
    current = _password("Current password", "current-password")
    field_order = ("current",)


class NewAccountForm(PasswordForm):
    name = _text(
        "Your name",
        "username",
        max_length=MAX_NAME,
        help_text="You log in with it. Your bot has it too, unless you are in a team.",
    )
    field_order: tuple[str, ...] = ("name",)


class JoinForm(NewAccountForm):
    code = _text("Join code", max_length=200, help_text="From your organiser.")
    field_order = ("code", "name")


class TeamForm(forms.Form):
    team_name = _text(
        "Start a team",
        required=False,
        max_length=MAX_NAME,
        help_text="The team's name, which its bot gets too.",
    )
    team_code = _text(
        "Or join one",
        required=False,
        max_length=200,
        help_text="The team's code, from a teammate's Account page.",
    )

    def clean_team_code(self) -> str:
        code: str = self.cleaned_data["team_code"]
        if code and self.cleaned_data.get("team_name"):
            raise forms.ValidationError("Give a name or a code, but not both.")
        return code


class OwnTeamForm(TeamForm):
    team_name = _text(
        "Rename your team",
        required=False,
        max_length=MAX_NAME,
        help_text="Its bot gets that name too. Its members and versions stay.",
    )
