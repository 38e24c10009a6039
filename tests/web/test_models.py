from django.core.management import call_command


def test_the_migrations_match_the_models(folder):
    """If not, run: python -m tests.web.make_migration"""
    call_command("makemigrations", "web", check=True, dry_run=True, verbosity=0)
