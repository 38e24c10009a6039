"""The line that explains one decision. It is in the past tense, which suits `You` and a name."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from arena.games.words import listing, team_name
from arena.palace.cards import FOUR, rank_label
from arena.palace.moves import Event, Move
from arena.palace.narration.endings import stall_text
from arena.palace.narration.words import cards_text, need_text, number_word
from arena.palace.round import Round
from arena.palace.view import OFFER_PHASES
from arena.records import Fault
from arena.text import plural, printable

_EFFECTS = {
    "reset": "reset the pile",
    "invisible": "is invisible",
    "joker": "is invisible and reversed the order of play",
    "reverse": "reversed the order of play",
    "lower": "forces a low card",
    "under": "forces a card lower than the one beneath",
}


class Decision(NamedTuple):
    """A move, with what has to be remembered from just before it."""

    seat: int
    move: Move
    phase: str
    forced: bool
    draw: bytes
    events_before: int


class Narrator:
    """With `private`, a line also tells what only the mover knew: its cards and its options."""

    def __init__(self, names: Sequence[str], faults: Iterable[Fault], *, private: bool) -> None:
        self._names = names
        self._faults = {fault.seat: fault for fault in faults}
        self._private = private

    def opening_line(self, state: Round) -> str:
        rules, sentences = state.rules, ["The cards were dealt."]
        for side in range(rules.sides if rules.teams else 0):
            partners = listing(self._names[side : rules.seats : rules.sides])
            sentences.append(f"{partners} are partners in {team_name(side)}.")
        return " ".join([*sentences, *(_top_card(event, state) for event in state.events)])

    def line(self, made: Decision, after: Round) -> str:
        events = after.events[made.events_before :]
        sentences = [*self._move_without_event(made), *self._event_sentences(made, events, after)]
        if self._left_a_play_on_top(made, events):
            sentences += self._power_sentences(made, after)
        if after.stalled:
            sentences.append(stall_text(after, self._names))
        elif not after.choices:
            sentences.append("That ended the round.")
        return " ".join(sentences)

    def _move_without_event(self, made: Decision) -> Iterator[str]:
        name = self._names[made.seat]
        if made.move.action == "arrange":
            cards = cards_text(made.move["face_up"]) if self._private else "three cards"
            yield f"{name} chose {cards} to lie face up."
        elif made.move.action == "pass" and made.phase == "again":
            yield f"{name} did not play again."
        elif made.move.action == "pass" and made.phase == "jump":
            yield f"{name} did not jump in."

    def _event_sentences(self, made: Decision, events: list[Event], after: Round) -> Iterator[str]:
        shown = [
            f"{self._names[event['seat']]} {cards_text(event['face_up'])}"
            for event in events
            if event["action"] == "arrange"
        ]
        name = self._names[made.seat]
        for event in events:
            match event["action"]:
                case "arrange" if shown:
                    yield f"Face up: {', '.join(shown)}."
                    shown = []
                case "play":
                    yield f"{name} {self._play(made, event, events)}."
                case "flip":
                    verdict = "fitted" if event["fits"] else "did not fit"
                    yield f"{name} flipped {rank_label(event['rank'])}, which {verdict}."
                case "pickup":
                    cards = f"{plural(len(event['cards']), 'card')}: {cards_text(event['cards'])}"
                    yield f"{name} {self._pickup_verb(made)} {cards}."
                case "pass":
                    yield f"{name} passed."
                case "out":
                    yield f"{name} went out."
                case "burn":
                    yield _burn(event["cards"], after)
                case "top_card":
                    yield _top_card(event, after)
                case "forfeit":
                    if fault := self._faults.get(made.seat):
                        yield printable(f"Fault: {name} {fault.detail} ({fault.kind}).")
                    yield f"{name} forfeited{' for the team' if after.rules.teams else ''}."

    def _play(self, made: Decision, event: Event, events: list[Event]) -> str:
        verb = {"again": "played again with", "jump": "jumped in with"}.get(made.phase, "played")
        text = f"{verb} {cards_text([event['rank']] * event['count'])}"
        if event["from"] == "face_up":
            text += " from the table"
        if count := sum(later["count"] for later in events if later["action"] == "draw"):
            drawn = cards_text(made.draw[:count]) if self._private else plural(count, "card")
            text += f" and drew {drawn}"
        return text

    def _pickup_verb(self, made: Decision) -> str:
        if made.move.action == "flip" or not self._private:
            return "picked up"
        return "had to pick up" if made.forced else "chose to pick up"

    @staticmethod
    def _left_a_play_on_top(made: Decision, events: list[Event]) -> bool:
        if any(event["action"] in ("burn", "pickup") for event in events):
            return False
        return made.move.action in ("play", "flip") or made.phase in OFFER_PHASES

    def _power_sentences(self, made: Decision, after: Round) -> Iterator[str]:
        """A power acts once nobody is playing again, and bears on a seat once nobody jumps in."""
        if after.phase in ("again", "over"):
            return
        label, power = rank_label(after.pile[-1]), after.needs.power[after.pile[-1]]
        effect = _EFFECTS.get(power)
        if power == "invert":
            effect = f"turned play {'downwards' if after.descending else 'upwards'}"
        if effect and made.phase != "jump":
            yield f"The {label} {effect}. Next: {need_text(after.need)}."
        elif after.phase == "wait":
            yield f"The {label} made {self._names[after.seat]} match it or pass."
        elif power == "skip" and after.phase == "play":
            yield f"The {label} skipped {self._names[_skipped_seat(after)]}."


def _skipped_seat(state: Round) -> int:
    seats = state.rules.seats
    backwards = ((state.seat - step * state.direction) % seats for step in range(1, seats))
    return next(seat for seat in backwards if state.playing[seat])


def _burn(pile: list[int], after: Round) -> str:
    label = rank_label(pile[-1])
    by_power = after.needs.power[pile[-1]] == "burn"
    cause = f"The {label}" if by_power else f"{number_word(FOUR).title()} alike ({label})"
    return f"{cause} burned the pile of {plural(len(pile), 'card')}."


def _top_card(event: Event, after: Round) -> str:
    turned = rank_label(event["rank"])
    return f"The draw pile turned up {turned}. Next: {need_text(after.need)}."
