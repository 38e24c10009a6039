"""The exchange in C accepts nothing that the referee's own judgement would not."""

import os
from math import inf
from random import Random
from time import monotonic

import pytest

from arena.builds import build, load_languages
from arena.cores import on_one_core
from arena.limits import Limits
from arena.referee.protocol import ReplyReader
from arena.referee.table import Conditions, Table
from arena.sandbox import open_sandbox
from arena.submissions import read_submission
from tests.palace.games import palace
from tests.support import needs

exchange = pytest.importorskip("arena.referee._exchange").ask
USUAL = [b'{"id":7,"move":3}\n', b'{"id": 7, "move": 3}\n']


@pytest.fixture(params=[False, True], ids=["polling", "reading first"])
def read_first(request):
    return request.param


@pytest.fixture
def ask(read_first):
    ends = [*os.pipe(), *os.pipe(), *os.pipe()]
    question, stdin, stdout, answer, stderr, log = ends
    os.set_blocking(stdout, False)

    def with_output(output, logged=b"", seconds=inf, due=inf):
        os.write(answer, output)
        os.write(log, logged)
        before = monotonic()
        reply = exchange(stdin, stdout, stderr, 0, 7, 12, read_first, seconds, due, b"turn\n")
        assert os.read(question, 100) == b"turn\n"
        if isinstance(reply, int):
            return reply
        assert before - 1e-6 <= reply[2] <= monotonic() + 1e-6
        return reply[:2]

    yield with_output
    for end in ends:
        os.close(end)


@pytest.mark.parametrize("answer", USUAL)
def test_the_usual_answers_are_taken(ask, answer):
    assert ask(answer) == 3


def test_silence_and_logging_are_left_to_the_referee(ask, read_first):
    assert ask(b"") == (5, b"")
    assert ask(USUAL[0], logged=b"thinking") == (3 if read_first else (5, b""))


def test_an_answer_that_is_due_to_be_measured_is_handed_back(ask):
    assert ask(USUAL[0], seconds=-1.0) == (5, USUAL[0])
    assert ask(USUAL[0], due=monotonic()) == (5, USUAL[0])


def test_a_changed_answer_is_right_or_is_handed_back_whole(ask):
    dice, taken = Random(0), 0
    for _ in range(3000):
        output = bytearray(dice.choice(USUAL))
        for _ in range(dice.randint(1, 2)):
            at = dice.randrange(len(output) + 1)
            pieces = [b"", b"0" * 9, *(bytes([each]) for each in b'0127-.e ,"}\n\r\0')]
            output[at : at + dice.randrange(2)] = dice.choice(pieces)
        reply = ask(output)
        if isinstance(reply, int):
            reader = ReplyReader()
            reader.buffer = bytes(output)
            assert (reader.answer(7, 12), reader.buffer) == (reply, b"")
            taken += 1
        else:
            assert reply == (5, output)
    assert taken > 30


LATE_LOGGER = r"""
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
int main(void) {
    static char line[1 << 16];
    while (fgets(line, sizeof line, stdin)) {
        char *id = strstr(line, "\"id\":");
        if (!id) continue;
        if (atoi(id + 5) == 100) fprintf(stderr, "%*s", 1 << 18, "more than a pipe holds");
        if (atoi(id + 5) == 200) return fputs("last words", stderr);
        printf("{\"id\":%d,\"move\":0}\n", atoi(id + 5));
        fflush(stdout);
    }
}
"""


@needs("cc")
def test_a_quick_bot_that_begins_to_log_late_is_heard(tmp_path):
    (source := tmp_path / "late.c").write_text(LATE_LOGGER)
    sandbox = open_sandbox("auto")
    program = build(read_submission(source), load_languages(), sandbox).program
    with on_one_core(), Table([program] * 2, Conditions(palace(), Limits(), sandbox)) as table:
        (fault,) = next(filter(None, (table.play(b"%d" % n, (0, 1))[1] for n in range(100))))
    assert (fault.cause, fault.message_id) == ("ended", 200)
    assert fault.stderr.endswith(b"more than a pipe holdslast words")
