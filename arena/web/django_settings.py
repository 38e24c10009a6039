"""Django's settings that are the same for every server. `application.py` adds the others."""

from pathlib import Path

from arena.submissions.tree import MAX_FILES

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "arena.web",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "arena.web.middleware.Everywhere",
    "django.middleware.common.CommonMiddleware",  # which also checks the Host header
    "arena.web.repeats.OnlyOnce",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "arena.web.middleware.WithinEvent",
]
ROOT_URLCONF = "arena.web.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.jinja2.Jinja2",
        "DIRS": [Path(__file__).parent / "templates"],
        "OPTIONS": {
            "environment": "arena.web.pages.environment",
            "context_processors": ["arena.web.pages.common_context"],
        },
    }
]

AUTH_USER_MODEL = "web.Account"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_URL = "login"
CSRF_COOKIE_HTTPONLY = True
CSRF_FAILURE_VIEW = "arena.web.errors.stale_form"
MESSAGE_STORAGE = "django.contrib.messages.storage.cookie.CookieStorage"
DEFAULT_AUTO_FIELD = "django.db.models.AutoField"
DATA_UPLOAD_MAX_NUMBER_FILES = MAX_FILES
TIME_ZONE = "UTC"
USE_I18N = False

# The server's own failures go to stderr. A client's mistake is only answered.
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"timed": {"format": "%(asctime)s %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "timed"}},
    "loggers": {
        "django": {"handlers": ["stderr"], "level": "ERROR"},
        "django.security": {"level": "CRITICAL"},
        "waitress": {"handlers": ["stderr"], "level": "WARNING"},
        "waitress.queue": {"level": "ERROR"},
    },
}
