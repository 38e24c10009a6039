"""Transcripts against what real processes wrote down, which needs the sandbox off."""

import json

import pytest

from arena.store import open_results
from arena.tournament.transcripts import game_transcript
from tests.support import add_python_bot, tournament

DIARIST = "diary = open({folder!r} + f'/{{os.getpid()}}', 'wb', buffering=0)"


@pytest.mark.parametrize(
    "flags",
    [
        ["--seats", 3, "--rule", "jump_in=true", "--rule", "play_again=true"],
        ["--rules", "teams", "--rule", "lose_at=5", "--rule", "setup=choose"],
    ],
)
def test_a_transcript_is_what_the_process_received(tmp_path, flags):
    diaries = tmp_path / "diaries"
    diaries.mkdir()
    setup, write = DIARIST.format(folder=str(diaries)), "diary.write(line.encode())\n"
    add_python_bot(tmp_path, "steady", write, setup)
    add_python_bot(tmp_path, "wobbly", f"{write}if message.get('id') == 150: move = -1", setup)
    add_python_bot(tmp_path, "hopeless", f"{write}if message.get('id') == 2: move = -1", setup)
    tournament(tmp_path, "--sandbox", "off", *flags, deals=5)

    received = [diary.read_bytes() for diary in diaries.iterdir()]
    transcripts, kinds = [], set()
    with open_results(tmp_path / "results") as results:
        for game in results.games():
            kinds |= {fault.kind for fault in game.faults}
            for seat in range(len(game.bots)):
                sent = b"".join(game_transcript(results, game.id, seat))
                benched = [f.seat for f in game.faults if f.kind == "benched"]
                assert not sent or seat not in benched
                assert any(diary.startswith(sent) for diary in received)
                transcripts.append(sent)
    assert kinds == {"illegal", "benched"}
    # Each process's whole life is the transcript of its last game, and it saw no deal twice.
    for diary in received:
        assert diary in transcripts or diary.count(b"\n") == 1  # that only said hello
        seeds = [m["seed"] for m in map(json.loads, diary.splitlines()) if m["type"] == "start"]
        assert len(seeds) == len(set(seeds))
