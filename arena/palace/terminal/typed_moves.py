"""From what a person types to a legal move, or to a hint at what is wrong with it."""

import re
import unicodedata
from collections import Counter

from arena.games.words import listing
from arena.palace.cards import TABLE_CARDS, parse_rank, rank_label
from arena.palace.moves import MAX_ALIKE, PASS, PICKUP, Move, arrange_move
from arena.palace.narration.words import cards_text, need_text, number_word, why_asked
from arena.palace.round import Round
from arena.palace.view import OFFER_PHASES, scene_of

_PICKUP_WORDS = ("pickup", "pick up", "pick-up", "pick", "take")
_RANK = "joker|jack|queen|king|ace|1[0-5]|[2-9jqka]"
_COUNTS = {number_word(count): count for count in range(1, MAX_ALIKE + 1)}
_COUNTED = re.compile(rf"({'|'.join(_COUNTS)}) ({_RANK})s?")  # two 7s
_TIMES = re.compile(rf"({_RANK}) ?x ?([1-{MAX_ALIKE}])")  # 7x2
_ALL = re.compile(rf"(?:all )?({_RANK})s")  # 7s
_ROW = re.compile(rf"(?:(?:{_RANK}) ?)+")  # 7 7, or 77


class Hint(Exception):
    """Why that was no legal move."""


def tidy(typed: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", typed).lower().replace(",", " ").split())


def as_typed(move: Move) -> str:
    if move.action == "flip":
        return f"flip {move['index'] + 1}"
    return cards_text([move.rank] * move.count) if move.rank else move.action


def question(state: Round) -> str:
    """What is being asked, with the answers that would do."""
    if state.phase == "arrange":
        return _arrange_question(state)
    choices = listing([as_typed(move) for move in state.legal], "or")
    return f"{why_asked(scene_of(state))}: {choices}"


def parse_move(typed: str, state: Round) -> int:
    """An index into `state.legal`. Raises Hint."""
    text = tidy(typed).removeprefix("play ")
    if state.phase == "arrange":
        return _arrangement(text, state)
    offered = state.phase in OFFER_PHASES
    if offered and text in ("y", "yes"):
        return len(state.legal) - 2  # the largest play, which comes just before the pass
    if text == "pass" or (offered and text in ("n", "no")):
        return _find(PASS, state, "You can pass only when you have no other move.")
    if text in _PICKUP_WORDS or (text == "p" and PICKUP in state.legal):
        return _find(PICKUP, state, _why_no_pickup(state))
    if text == "p":
        return parse_move("pass", state)
    if state.legal[0].action == "flip":
        return _flip(text, state)
    if text.startswith("flip"):
        raise Hint("Face-down cards come last, after your hand and your face-up cards.")
    return _play(text, state)


def _find(move: Move, state: Round, why_not: str) -> int:
    if move not in state.legal:
        raise Hint(why_not)
    return state.legal.index(move)


def _cards(text: str, held: bytes) -> list[int]:
    if match := _COUNTED.fullmatch(text):
        return _ranks(match[2]) * _COUNTS[match[1]]
    if match := _TIMES.fullmatch(text):
        return _ranks(match[1]) * int(match[2])
    if match := _ALL.fullmatch(text):
        (rank,) = _ranks(match[1])
        return [rank] * max(held.count(rank), 1)
    if _ROW.fullmatch(text):
        return _ranks(text)
    raise Hint("That is not a move. Type cards, as in 7 7 or k, or type help.")


def _ranks(text: str) -> list[int]:
    return list(filter(None, map(parse_rank, re.findall(_RANK, text))))


def _require_held(cards: list[int], held: bytes, where: str) -> None:
    for rank in Counter(cards) - Counter(held):
        count = held.count(rank)
        have = f"only {number_word(count)}" if count else "no"
        raise Hint(f"You have {have} {rank_label(rank)}{'s' if count > 1 else ''} {where}.")


def _arrange_question(state: Round) -> str:
    row = cards_text(state.face_up[state.seat])
    if state.rules.setup == "none":
        ask = f"Type your face-up row either way round: {row} or {' '.join(row.split()[::-1])}"
    else:
        cards = cards_text(sorted(state.hands[state.seat] + state.face_up[state.seat]))
        order = ", in playing order," if state.rules.castle_order else ""
        ask = f"Type three cards to lie face up{order} from: {cards}"
    return f"{ask} (Enter keeps {row})" if row else ask


def _arrangement(text: str, state: Round) -> int:
    dealt = state.face_up[state.seat]
    held = state.hands[state.seat] + dealt
    cards = _cards(text, held) if text else list(dealt)
    if len(cards) != TABLE_CARDS:
        raise Hint("Name exactly three cards.")
    _require_held(cards, held, "to choose from")
    row = tuple(cards if state.rules.castle_order else sorted(cards))
    return _find(arrange_move(row), state, "The row can only be kept or reversed.")


def _why_no_pickup(state: Round) -> str:
    if state.phase != "play":
        return "You cannot pick up now, but you may pass."
    return "Under these rules you must play if you can." if state.pile else "The pile is empty."


def _flip(text: str, state: Round) -> int:
    flips = [as_typed(move) for move in state.legal if move.action == "flip"]
    wanted = f"flip {text.removeprefix('flip').strip() or 1}"
    if not text or wanted not in flips:
        raise Hint("Only face-down cards are left, and you play those unseen.")
    return flips.index(wanted)


def _play(text: str, state: Round) -> int:
    hand = state.hands[state.seat]
    held = hand or state.reachable_face_up(state.seat)
    cards = _cards(text, held)
    if len(set(cards)) > 1:
        raise Hint("Cards that are played together must have one rank.")
    where = "at the start of your face-up row" if state.rules.castle_order else "face up"
    _require_held(cards, held, "in your hand" if hand else where)
    for index, move in enumerate(state.legal):
        if (move.rank, move.count) == (cards[0], len(cards)):
            return index
    raise Hint(_why_no_fit(cards, state))


def _why_no_fit(cards: list[int], state: Round) -> str:
    if state.phase != "play" and cards[0] != state.pile[-1]:
        return f"Only another {rank_label(state.pile[-1])} will do now."
    if state.phase == "again":
        return "You may add only as many as you have just drawn."
    if state.phase == "jump":
        return "A jump makes up exactly four."
    if len(cards) >= state.need.fewest[cards[0]]:
        return "You cannot go out on a special card."
    return f"{cards_text(cards)} does not fit. The pile needs {need_text(state.need)}."
