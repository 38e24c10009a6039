"""Transcripts against what real processes wrote down, which needs the sandbox off."""

import json

import pytest

from arena.store import open_results
from arena.store.transcripts import game_transcript, transcript
from tests.support import add_python_bot, tournament

# Beside its own TMPDIR. A path in its source would change its hash, and so the deals, in each run.
SETUP = "diary = open(f'{os.environ[\"TMPDIR\"]}/../{os.getpid()}.log', 'wb', buffering=0)"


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
    write = "diary.write(line.encode())\n"
    add_python_bot(tmp_path, "steady", write, SETUP)
    add_python_bot(tmp_path, "wobbly", f"{write}if message.get('id') == 150: move = -1", SETUP)
    add_python_bot(tmp_path, "hopeless", f"{write}if message.get('id') == 2: move = -1", SETUP)
    tournament(tmp_path, "--sandbox", "off", *flags, deals=5, env={"TMPDIR": str(diaries)})

    received = [diary.read_bytes() for diary in diaries.glob("*.log")]
    transcripts, kinds = [], set()
    with open_results(tmp_path / "results") as results:
        for game in results.games():
            kinds |= {fault.kind for fault in game.faults}
            for seat in range(len(game.bots)):
                sent = b"".join(game_transcript(results, game.id, seat))
                benched = [f.seat for f in game.faults if f.kind == "benched"]
                sides = results.config.rules.sides
                assert (b'"start"' in sent) != (seat % sides in [s % sides for s in benched])
                assert any(diary.startswith(sent) for diary in received)
                transcripts.append(sent)
    assert kinds == {"illegal", "benched"}
    # Each process's whole life is the transcript of its last game, and it saw no deal twice.
    for diary in received:
        opening = b"".join(diary.splitlines(keepends=True)[:2])
        if diary == opening or not any(sent.startswith(opening) for sent in transcripts):
            continue  # it only said hello, or played a trial game to show its pace
        assert diary in transcripts
        seeds = [m["seed"] for m in map(json.loads, diary.splitlines()) if m["type"] == "start"]
        assert len(seeds) == len(set(seeds))


def test_a_partner_keeps_its_transcript_when_its_side_is_later_benched(tmp_path):
    add_python_bot(tmp_path, "steady")
    add_python_bot(tmp_path, "lopsided", "if message.get('seat', 9) < 2: move = -1")
    tournament(tmp_path, "--rules", "teams", deals=4)
    with open_results(tmp_path / "results") as results:
        batch = next(results.batches())
        games = [(b"", record) for record in batch.records()]
        fault = games[3][1].faults[0]
        assert fault.kind == "benched"
        fault.seat += 2  # as when the partner is the first of the two to be asked
        sent = b"".join(
            transcript(results.config.rules, results.config.limits, games, 2, fault.seat)
        )
    assert sent.count(b'"start"') == 3
