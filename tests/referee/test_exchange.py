"""The exchange in C accepts nothing that the referee's own judgement would not."""

import os
from random import Random

import pytest

from arena.referee.protocol import ReplyReader

exchange = pytest.importorskip("arena.referee._exchange").exchange
USUAL = [b'{"id":7,"move":3}\n', b'{"id": 7, "move": 3}\n']


@pytest.fixture
def ask():
    ends = [*os.pipe(), *os.pipe(), *os.pipe()]
    question, stdin, stdout, answer, stderr, log = ends

    def with_output(output, logged=b""):
        os.write(answer, output)
        os.write(log, logged)
        reply = exchange(stdin, stdout, stderr, 0, 7, 12, b"turn\n")
        assert os.read(question, 100) == b"turn\n"
        return reply

    yield with_output
    for end in ends:
        os.close(end)


@pytest.mark.parametrize("answer", USUAL)
def test_the_usual_answers_are_taken(ask, answer):
    assert ask(answer) == 3


def test_silence_and_logging_are_left_to_the_referee(ask):
    assert ask(b"") == (5, b"")
    assert ask(USUAL[0], logged=b"thinking") == (5, b"")


def test_a_changed_answer_is_right_or_is_handed_back_whole(ask):
    dice, taken = Random(0), 0
    for _ in range(5000):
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
    assert taken > 50
