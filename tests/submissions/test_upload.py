"""`arena submit --to URL` against a stand-in that answers badly. tests/web has the real server."""

import io
import json
import socket
import threading
import zipfile
from email import message_from_bytes, policy
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from arena.errors import ArenaError
from arena.submissions import read_submission
from arena.workflows import upload
from arena.workflows.progress import Reporter
from tests.support import BOTS, arena

BOT = BOTS / "rank_order.py"
QUEUED = 202, {"id": 7, "status": "queued"}
ACCEPTED = 200, {"id": 7, "status": "accepted", "version": "ab" * 32}


@pytest.fixture
def server():
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            stand_in.requests.append((self.path, self.headers, body))
            status, answer = stand_in.answers.pop(0)
            self.send_response(status)
            self.send_header("Location", f"{stand_in.url}/elsewhere")
            self.end_headers()
            self.wfile.write(answer if isinstance(answer, bytes) else json.dumps(answer).encode())

        do_POST = do_GET

    with HTTPServer(("127.0.0.1", 0), Handler) as stand_in:
        stand_in.url, stand_in.requests = f"http://127.0.0.1:{stand_in.server_port}", []
        threading.Thread(target=stand_in.serve_forever, args=[0.01]).start()
        yield stand_in
        stand_in.shutdown()


def send(server, *answers, source=BOT, page=""):
    server.answers, news = list(answers), []
    verdict = upload.upload_bot(source, server.url + page, " secret\r\n", Reporter(news.append))
    return verdict, list(map(str, news))


def test_a_folder_arrives_as_the_same_version_without_its_litter(server, tmp_path):
    folder = tmp_path / "mój bot"
    for name in ("main.py", "données/a b.txt", ".git/config", "__pycache__/x.pyc"):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(b"print(1)\r\n")
    send(server, QUEUED, ACCEPTED, source=folder, page="/account/?x=1")
    path, headers, body = server.requests[0]
    assert (path, headers["Authorization"]) == ("/api/v1/submissions", "Bearer secret")
    head = f"Content-Type: {headers['Content-Type']}\r\n\r\n".encode()
    (part,) = message_from_bytes(head + body, policy=policy.HTTP).iter_parts()
    packed = part.get_payload(decode=True)
    assert sorted(zipfile.ZipFile(io.BytesIO(packed)).namelist()) == ["données/a b.txt", "main.py"]
    assert part.get_filename() == "mój bot.zip"
    (tmp_path / "sent.zip").write_bytes(packed)
    assert read_submission(tmp_path / "sent.zip").version == read_submission(folder).version


def test_it_waits_through_a_restart(server):
    waiting = 200, {"id": 7, "status": "queued", "position": 3}
    verdict, news = send(server, QUEUED, waiting, (502, b"Bad gateway"), ACCEPTED)
    assert verdict.status == "accepted"
    assert news[1:] == ["In the queue, at number 3.", "The server does not answer. Trying again."]


def test_it_gives_up_on_a_server_that_stays_away(server, monkeypatch):
    monkeypatch.setattr(upload, "OUTAGE_SECONDS", 0)
    with pytest.raises(ArenaError, match="It has your upload"):
        send(server, QUEUED, (502, b""))


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ((429, {"error": "Wait\x1b[2J an hour."}), r"refused: Wait\\x1b\[2J an hour"),
        ((413, b"<html>"), "too big"),
        ((308, b""), "points to .*/elsewhere instead"),
        ((200, b"<html>"), "does not answer as arena does"),
        ((404, []), "does not answer as arena does"),
        ((500, b""), "in trouble"),
    ],
)
def test_a_refusal_is_explained_and_the_token_goes_nowhere_else(server, answer, message):
    with pytest.raises(ArenaError, match=message):
        send(server, answer)
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("url", "token", "message"),
    [("http://", "t", "no address"), ("http://[x", "t", "no address"), (None, "é é", "no token")],
)
def test_a_mistyped_address_or_token(server, url, token, message):
    with pytest.raises(ArenaError, match=message):
        upload.upload_bot(BOT, url or server.url, token, Reporter())
    assert not server.requests


def test_the_command_needs_a_token_and_takes_no_rules(server):
    missing = arena("submit", BOT, "--to", server.url, status=2, env={"ARENA_TOKEN": ""})
    assert "ARENA_TOKEN" in missing.stderr
    ruled = arena("submit", BOT, "--to", server.url, "--token", "t", "--move-time", 9, status=2)
    assert "Leave out --move-time" in ruled.stderr
    assert not server.requests


def test_an_upload_goes_in_pieces_that_each_have_the_whole_time_limit(
    server, tmp_path, monkeypatch
):
    (tmp_path / "big.py").write_text("#" * (4 << 20))
    pieces, sendall = [], socket.socket.sendall

    def noting(connection, data):
        pieces.append(len(data))
        sendall(connection, data)

    monkeypatch.setattr(socket.socket, "sendall", noting)
    assert send(server, ACCEPTED, source=tmp_path / "big.py")[0].status == "accepted"
    assert len(server.requests[0][2]) > 4 << 20
    assert max(pieces) <= upload.SLOWEST_LINE * upload.ANSWER_SECONDS


@pytest.mark.parametrize("size", [10, 4 << 20])
def test_an_upload_that_nobody_reads_ends(tmp_path, monkeypatch, size):
    monkeypatch.setattr(upload, "ANSWER_SECONDS", 0.1)
    (tmp_path / "bot.py").write_text("#" * size)
    with socket.create_server(("127.0.0.1", 0)) as deaf:
        url = f"http://127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(ArenaError, match="does not answer"):
            upload.upload_bot(tmp_path / "bot.py", url, "secret", Reporter())
