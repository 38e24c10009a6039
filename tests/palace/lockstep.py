"""Positions written out by hand, played on both engines at once."""

from arena.palace import make_rules
from arena.palace.cards import parse_rank, rank_label
from arena.palace.deal import Deal
from arena.palace.needs import needs_for
from arena.palace.round import dealt_round
from arena.palace.view import plain
from tests.palace.reference import FORFEIT, ReferenceRound


def assert_same_position(fast, slow):
    assert [plain(move) for move in fast.legal] == slow.legal
    assert [plain(fast.move(index)) for index in range(fast.choices)] == slow.legal
    assert fast.phase == slow.phase
    assert [list(hand) for hand in fast.hands] == [sorted(hand) for hand in slow.hands]
    as_shown = list if fast.rules.castle_order else sorted
    assert [list(row) for row in fast.face_up] == [as_shown(row) for row in slow.face_up]
    assert [list(row) for row in fast.face_down] == slow.face_down
    assert (list(fast.pile), list(fast.draw)) == (slow.pile, slow.draw)
    assert (fast.direction, fast.descending) == (slow.direction, slow.descending)
    assert {"min": fast.need.min, "max": fast.need.max, "count": fast.need.count} == slow.need
    assert fast.quiet == slow.quiet
    assert fast.seat == slow.seat or not slow.legal


def cards(text):
    return bytes(parse_rank(word) for word in text.split())


def written(ranks):
    return " ".join(map(rank_label, ranks))


def written_move(move):
    if move.action == "flip":
        return f"flip {move['index']}"
    return written(move.get("face_up", [move.rank] * move.count)) or move.action


class Example:
    """Each seat is `hand | face up | face down`. Nothing is arranged unless `setup` says so."""

    def __init__(self, *seats, draw="", first=0, preset="standard", **settings):
        self.rules = make_rules(preset, seats=len(seats), **{"setup": "none"} | settings)
        rows = [[cards(row) for row in f"{seat}||".split("|")[:3]] for seat in seats]
        self.deal = Deal(*map(list, zip(*rows, strict=True)), cards(draw), first)
        self.state = dealt_round(needs_for(self.rules), self.deal)
        self.state.begin()
        self.indexes = []
        self._slow = ReferenceRound(self.rules.to_dict(), *self.deal)

    def play(self, *moves):
        for move in moves:
            if move == "forfeit":
                self.indexes.append(-1)
                self.state.forfeit()
                self._slow.make(FORFEIT)
            else:
                self.indexes.append(self.moves.index(move))
                self.state.apply(self.indexes[-1])
                self._slow.make(self._slow.legal[self.indexes[-1]])
            assert_same_position(self.state, self._slow)
            assert self.state.events == self._slow.events
        assert self.state.legal or self.state.places == self._slow.places()
        return self

    @property
    def moves(self):
        return [written_move(move) for move in self.state.legal]

    @property
    def turn(self):
        return self.state.phase, self.state.seat

    @property
    def need(self):
        return self.state.need.min, self.state.need.max, self.state.need.count

    @property
    def pile(self):
        return written(self.state.pile)

    @property
    def actions(self):
        return [event["action"] for event in self.state.events]

    def hand(self, seat):
        return written(self.state.hands[seat])
