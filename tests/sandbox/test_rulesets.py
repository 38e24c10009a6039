"""Landlock's rules for the system's paths serve one program after another."""

import os
import subprocess

from arena.sandbox.linux.keeper import landlock as rules
from arena.sandbox.linux.keeper.kernel import call, prctl


def test_kept_rules_allow_only_what_is_asked_and_are_renewed(landlock, tmp_path, monkeypatch):
    monkeypatch.setattr(rules, "_SYSTEM_FOLDERS", (str(tmp_path),))
    monkeypatch.setattr(rules, "_KEPT_SECONDS", 1e12)
    rulesets, setting = rules.Rulesets(), tmp_path / "setting"

    def read(*allowed):
        ruleset = rulesets.make(1, [*landlock.view(()).paths, *map(str, allowed)], [], [])

        def confine():
            prctl(38, 1)  # no new privileges
            call("landlock_restrict_self", ruleset, 0)

        done = subprocess.run(["cat", setting], capture_output=True, preexec_fn=confine)
        os.close(ruleset)
        return done.stdout

    setting.write_text("old")
    assert [read(setting), read(), read(setting)] == [b"old", b"", b"old"]
    (tmp_path / "update").write_text("new")
    (tmp_path / "update").replace(setting)
    monkeypatch.setattr(rules, "_KEPT_SECONDS", -1.0)
    assert read(setting) == b"new"
