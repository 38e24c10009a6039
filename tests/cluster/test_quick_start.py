"""The commands at the top of docs/cluster.md, on a port that is free."""

import os
import re
import socket
import subprocess
import sys
from contextlib import ExitStack

import psutil
import pytest

from tests.support import ROOT, add_shipped, needs, wait_until

pytest.importorskip("distributed")


@pytest.mark.slow
@needs("openssl")
def test_it_plays_and_listens_only_on_loopback_and_under_tls(tmp_path):
    page = (ROOT / "docs" / "cluster.md").read_text(encoding="utf-8")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    block = re.search(r"```sh\n(.*?)```", page, re.DOTALL)[1].replace("\\\n", "")
    _, key, scheduler, worker, *rest = filter(None, block.replace("8786", str(port)).splitlines())
    add_shipped(tmp_path, "random.py", "rank_order.py")
    path = os.pathsep.join([os.path.dirname(sys.executable), os.environ["PATH"]])
    shell = {"shell": True, "cwd": tmp_path, "env": os.environ | {"PATH": path}}
    subprocess.run(key, check=True, **shell)
    with ExitStack() as leaving:
        nodes, log = [], tmp_path / "log"
        for line, sign in ((f"{scheduler} --port {port}", "Scheduler at"), (worker, "Registered")):
            nodes.append(leaving.enter_context(subprocess.Popen(f"exec {line} 2>>log", **shell)))
            leaving.callback(nodes[-1].terminate)
            wait_until(lambda sign=sign: log.exists() and sign in log.read_text())
        tops = [psutil.Process(node.pid) for node in nodes]
        found = [c for top in tops for p in (top, *top.children()) for c in p.net_connections()]
        assert {c.laddr.ip for c in found if c.status == psutil.CONN_LISTEN} == {"127.0.0.1"}
        subprocess.run("\n".join(rest) + " --deals 1", check=True, **shell)
    assert log.read_text().count("tls://") >= 3
    assert "tcp://" not in log.read_text()
