"""The rule sheet: one table's game in a page of plain sentences."""

from collections.abc import Iterator
from contextlib import suppress

from arena.errors import RuleError
from arena.games.presenter import Sheet
from arena.games.words import listing
from arena.palace.cards import JOKER, RANKS, full_deck, rank_label
from arena.palace.narration.words import number_word
from arena.palace.needs import needs_for
from arena.palace.rules import Rules, make_rules
from arena.palace.scoring import LOSER_POINTS
from arena.palace.settings import POWERS, PRESETS
from arena.text import plural

_JOKER_POWER = "Wild. The next play answers the card beneath, and the direction of play turns"
_SETUPS = {
    "swap": "Before play, everyone may swap cards between their hand and their face-up cards.",
    "choose": "Before play, everyone picks three cards from their hand to lie face up.",
}
_MATCH_COUNTS = {
    "all": "A play of several cards must be answered with at least as many, wild cards included.",
    "plain": "A play of several cards must be answered with at least as many, or with a wild card.",
}
_TOP_CARDS = {
    "beat": "The first play answers it as if it had been played",
    "under": "The first play must be lower",
}


def rule_sheet(rules: Rules) -> Sheet:
    parts = {
        "The deal": _deal(rules),
        "A turn": _turn(rules),
        "Special cards": _special_cards(rules),
        "Burning the pile": _burning(rules),
        "The table cards": _table_cards(rules),
        "Winning": _winning(rules),
    }
    sections = {heading: list(sentences) for heading, sentences in parts.items()}
    title = f"Palace for {number_word(rules.seats)} players: {_style(rules)} rules"
    filled = {heading: text for heading, text in sections.items() if text}
    return Sheet(title, filled)


def special_ranks(rules: Rules) -> dict[int, str]:
    """What each of them does."""
    joker = {JOKER: _JOKER_POWER} if rules.jokers else {}
    return {rank: POWERS[power] for rank, power in rules.powers} | joker


def _style(rules: Rules) -> str:
    for preset in PRESETS:
        with suppress(RuleError):
            if make_rules(preset, seats=rules.seats) == rules:
                return preset
    return "house"


def _deal(rules: Rules) -> Iterator[str]:
    decks = "one deck" if rules.decks == 1 else "two decks"
    jokers = "with" if rules.jokers else "without"
    cards = len(full_deck(rules.decks, rules.jokers))
    yield f"Use {decks} {jokers} jokers: {cards} cards. Aces are high, and suits do not count."
    if rules.teams:
        yield f"There are {number_word(rules.sides)} teams of two. Partners sit opposite."
    if rules.setup == "choose":
        dealt = f"three cards face down and a hand of {rules.hand_size + 3}"
    else:
        dealt = f"three cards face down, three face up and a hand of {rules.hand_size}"
    yield f"Each player gets {dealt}. What is left is the draw pile."
    if rules.setup in _SETUPS:
        yield f"{_SETUPS[rules.setup]} All choices are shown together."
    if rules.castle_order and rules.setup == "none":
        yield "Before play, everyone may reverse their face-up row."
    elif rules.castle_order:
        yield "They also choose the order of their face-up row."
    if rules.top_card != "off":
        answer = _TOP_CARDS[rules.top_card]
        yield f"A card from the draw pile opens the pile, without its power. {answer}."
        yield "If that card is wild, anything may follow."


def _turn(rules: Rules) -> Iterator[str]:
    way = "lower" if rules.descending else "higher"
    yield f"Play one or more cards of one rank, equal to or {way} than the top of the pile."
    yield "Anything may go on an empty pile."
    if rules.match_count in _MATCH_COUNTS:
        yield _MATCH_COUNTS[rules.match_count]
    yield f"Then refill your hand to {rules.draw_to} cards, while the draw pile lasts."
    if rules.play_again:
        yield "If you draw the rank that you just played, you may add it to that play."
    if rules.voluntary_pickup:
        yield "If you cannot play, or prefer not to, pick up the pile. That ends your turn."
    else:
        yield "You must play if you can. If you cannot, pick up the pile. That ends your turn."


def _special_cards(rules: Rules) -> Iterator[str]:
    needs = needs_for(rules)
    for rank, meaning in special_ranks(rules).items():
        yield f"{rank_label(rank)}: {meaning}."
    in_deck = [rank for rank in RANKS if rank != JOKER or rules.jokers]
    if any(needs.wild[rank] for rank in in_deck):
        yield "A wild card may go on any rank."
    burners = [rank_label(rank) for rank, power in rules.powers if power == "burn"]
    if rules.burn_obeys_max and burners:
        yield f"But no {listing(burners, 'or')} may go on a pile that asks for a lower card."
    if any(needs.power[rank] for rank in in_deck):
        yield "A power acts once for each play, and not at all if the play burns the pile."
        if rules.no_special_finish:
            yield "You cannot go out on a special card. If you have no other move, you pass."


def _burning(rules: Rules) -> Iterator[str]:
    if rules.four_burns == "played":
        yield "Four alike in a single play burn the pile."
    else:
        yield "Four alike on top of the pile burn it, whoever played the first of them."
        if rules.four_through_invisible:
            yield "Invisible cards and jokers between the four do not matter."
    if rules.jump_in:
        yield "After another player's play, you may jump in out of turn to make up the four."
    yield "A burned pile leaves the game, and whoever burned it leads."
    if rules.top_card_after_burn:
        yield "First, a card from the draw pile opens the new pile, as at the start."


def _table_cards(rules: Rules) -> Iterator[str]:
    yield "When your hand is empty, play from your face-up cards."
    yield "When those are gone, flip one face-down card a turn, without looking first."
    yield "If it does not fit, pick it up with the pile."
    if rules.castle_order:
        yield "Both rows are played strictly from left to right."


def _winning(rules: Rules) -> Iterator[str]:
    side = "team" if rules.teams else "player"
    yield "A player with no cards left is out."
    if rules.teams:
        yield "A team is out once both partners are."
    yield f"The first {side} out wins the round. The last one holding cards is the Palace."
    turns = plural(rules.stall_limit, "turn")
    result = "tie" if rules.stall_result == "tie" else "are placed by who has the fewest cards"
    yield (
        f"After {turns} with no card drawn, no burn and no table card played, the round is "
        f"stalled: the {side}s still in {result}."
    )
    yield f"A {side} that forfeits takes the worst place still free."
    if rules.lose_at:
        out_points = ["0 for the first out", "1 for the second", "2 for any later one"]
        points = [*out_points[: rules.sides - 1], f"{LOSER_POINTS} for holding cards or forfeiting"]
        yield f"Each round scores {listing(points)}. The seat after the loser leads next."
        yield (
            f"The game ends when a {side} reaches {plural(rules.lose_at, 'point')} or forfeits. "
            "Fewest points wins."
        )
