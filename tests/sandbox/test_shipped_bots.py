"""With no virtual environment, the shipped bots lie among the libraries of the bots' own Python."""

import pytest

from arena.limits import Limits
from arena.sandbox import Policy
from arena.sandbox.linux import view
from arena.sandbox.linux.backends import open_backend


@pytest.mark.parametrize("is_playing", [True, False])
def test_their_neighbours_can_be_found_but_they_cannot_be_read(
    real_backend, tmp_path, monkeypatch, is_playing
):
    lib, folder = tmp_path / "lib", tmp_path / "bot"
    shipped = lib / "site-packages" / "arena" / "_reference_bots"
    for made in (shipped, folder):
        made.mkdir(parents=True)
    (shipped / "rival.py").write_text("secret")
    (lib / "os.py").write_text("library\n")
    monkeypatch.setattr(view, "reference_bots_folder", lambda: shipped)
    sandbox = open_backend(real_backend, [shipped / "rival.py"] * is_playing)
    script = f"ls {lib}; cat {lib}/os.py {shipped}/rival.py 2>/dev/null"
    done = sandbox.run(["/bin/sh", "-c", script], Policy(folder, Limits(), (lib,)), 60)
    assert {"os.py", "library"} <= set(done.output.decode().split())
    assert b"secret" not in done.output
