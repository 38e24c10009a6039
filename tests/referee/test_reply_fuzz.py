"""The reply parser against a plain reading of protocol.md, however the output is cut up."""

import json
import random

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from arena.referee.faults import CAUSES, BotFault
from arena.referee.protocol import MAX_LINE, ReplyReader, plain_move

BOM = b"\xef\xbb\xbf"
CHOICES = 3


def not_json(constant):
    raise ValueError(constant)


def oracle(output, due):
    """The moves in `output`, from message `due` on, and then the kind of any fault."""
    verdicts = []
    *lines, unfinished = output.split(b"\n")
    for line in lines:
        if len(line.removesuffix(b"\r")) > 65536:
            return [*verdicts, "protocol"]
        line = line.removeprefix(BOM)
        if not line.strip():
            continue
        try:
            reply = json.loads(line.decode(), parse_constant=not_json)
        except (ValueError, RecursionError):
            return [*verdicts, "protocol"]
        if type(reply) is not dict or type(reply.get("id")) is not int or reply["id"] != due:
            return [*verdicts, "protocol"]
        move = reply.get("move") if due else 0
        if type(move) is not int or move not in range(CHOICES):
            return [*verdicts, "illegal"]
        verdicts.append(move)
        due += 1
    return [*verdicts, "protocol"] if len(unfinished.removesuffix(b"\r")) > 65536 else verdicts


def parse(chunks, due):
    """As BotProcess does it: the short cut first, when nothing is left over."""
    verdicts, reader = [], ReplyReader()
    for chunk in chunks:
        move = -1
        if not reader.buffer and len(chunk) <= 256:
            move = plain_move(chunk, due, CHOICES if due else 0)
        if move >= 0:
            verdicts.append(move)
            due += 1
            continue
        reader.buffer += chunk
        try:
            while (move := reader.answer(due, CHOICES if due else 0)) is not None:
                verdicts.append(move)
                due += 1
        except BotFault as fault:
            return [*verdicts, CAUSES[fault.cause][0]]
        assert len(reader.buffer) <= MAX_LINE + 1
    return verdicts


def chunkings(output, rng):
    yield [output]
    yield output.splitlines(keepends=True)
    for most in (1, 7, 300) if len(output) < 2000 else (5000, MAX_LINE):
        chunks, at = [], 0
        while at < len(output):
            size = rng.randint(1, most)
            chunks.append(output[at : at + size])
            at += size
        yield chunks


def agree(output, due=1, rng=None):
    expected = oracle(output, due)
    for chunks in chunkings(output, rng or random.Random(0)):
        assert parse(chunks, due) == expected, output[:200]
    return expected


VALUES = [
    *(b"0 1 2 3 -1 -0 00 1.0 1e0 +1 true false null NaN Infinity [] {} [0] 0x1".split()),
    *(b'"1"', b'"\xff"', b'"\\n"', b'"\t"', b'"\xc3\xa9"', b"", b"9" * 30, b"-" + b"9" * 30),
]
KEYS = [b'"id"', b'"move"', b'"\\u0069d"', b'"Move"', b'"note"', b"id", b"'move'", b'"\xfe"']
BLANKS = [b"", b"", b"", b"", b"", b"", b" ", b"\t", b"\r", b"\n", b"\r\n", BOM, b"\x0c", b"\0"]


def near_answer(due, rng):
    """Mostly right, since a parser is judged at the edge."""
    fields = [[b'"id"', b"%d" % due], [b'"move"', b"%d" % rng.randrange(CHOICES)]]
    if rng.random() < 0.2:
        rng.choice(fields)[1] = rng.choice(VALUES)
    if rng.random() < 0.2:
        fields.append([rng.choice(KEYS), rng.choice(VALUES)])
    rng.shuffle(fields)
    if rng.random() < 0.05:
        fields.pop()
    line = b"{" + b",".join(b":".join(field) for field in fields) + b"}"
    if rng.random() < 0.1:
        at = rng.randrange(len(line))
        line = line[:at] + rng.choice(BLANKS) + line[at + rng.randrange(2) :]
    return rng.choice(BLANKS) + line + rng.choice(BLANKS) + rng.choice([b"\n"] * 9 + [b""])


@pytest.mark.not_quick
def test_near_answers():
    rng, endings = random.Random(1), set()
    for _ in range(4000):
        first = rng.choice([0, 1, 9, 99])
        output = b"".join(near_answer(first + n, rng) for n in range(rng.randint(1, 4)))
        endings.update(agree(output, first, rng)[-1:])
    assert endings == {0, 1, 2, "protocol", "illegal"}


@settings(max_examples=300)
@given(
    st.lists(st.binary(max_size=8) | st.sampled_from([*VALUES, *KEYS, *BLANKS, b"{", b"}", b":"]))
)
@example([b"[" * 30_000, b"\n"])
def test_any_bytes(pieces):
    agree(b"".join(pieces))


ANSWER = b'{"id":1,"move":2}'


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        (ANSWER.ljust(MAX_LINE) + b"\n", [2]),
        (ANSWER.rjust(MAX_LINE) + b"\r\n", [2]),
        (ANSWER.ljust(MAX_LINE + 1) + b"\n", ["protocol"]),
        (ANSWER.ljust(MAX_LINE), []),
        (b"x" * (MAX_LINE + 1), ["protocol"]),
        (b" " * (MAX_LINE + 1) + b"\n" + ANSWER + b"\n", ["protocol"]),
        (b"\r\n" * MAX_LINE + ANSWER + b"\n", [2]),
        ((BOM + b"\n") * 1000 + ANSWER + b"\n", [2]),
        (b'{"id":1,"move":2,"x":' + b"[" * 50 + b"]" * 50 + b"}\n", [2]),
        (b'{"id":1,"move":2,"x":' + b"[" * 30_000 + b"\n", ["protocol"]),
        (b'{"id":1,"move":2,"x":1e999}\n', [2]),
        (b'{"id":1,"move":2,"x":"\\ud83d"}\n', [2]),
        (b'{"id":1,"move":1e999}\n', ["illegal"]),
    ],
    ids=lambda value: repr(value[:24]) + f"-{len(value)}",
)
def test_edges(output, expected):
    assert agree(output) == expected
