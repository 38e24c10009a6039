from arena.palace.settings import POWERS, PRESETS, SETTINGS
from tests.support import arena


def test_with_no_flag_everything_is_listed(tmp_path):
    lines = arena("rules", cwd=tmp_path).stdout.splitlines()
    assert {line.split()[0] for line in lines if line} >= {*PRESETS, *SETTINGS, *POWERS}
    assert max(map(len, lines)) <= 80


def test_rule_flags_give_the_sheet(tmp_path):
    sheet = arena("rules", "--rules", "teams", "--rule", "powers.j=reverse", cwd=tmp_path).stdout
    assert sheet.startswith("Palace for four players: house rules\n")
    assert "  - J: The direction of play turns.\n" in sheet


def test_house_rules_give_the_sheet_unless_the_list_is_asked_for(tmp_path):
    (tmp_path / "arena.toml").write_text("[rule]\njump_in = true\n")
    done = arena("rules", cwd=tmp_path)
    assert "jump in out of turn" in done.stdout
    assert "arena.toml" in done.stderr
    assert arena("rules", "--list", cwd=tmp_path).stdout.startswith("Presets")


def test_a_mix_that_cannot_work_is_refused(tmp_path):
    done = arena("rules", "--rules", "karma", "--rule", "jump_in=true", cwd=tmp_path, status=2)
    assert "four_burns" in done.stderr
    assert not done.stdout
