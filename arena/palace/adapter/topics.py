"""The ways in which a move of Palace can differ from a coach's, and the stages of a round."""

from arena.palace.moves import Move
from arena.palace.round import Round
from arena.records import Topic

_HIGH = 11  # from the jack up

ARRANGE = Topic(
    "arrange",
    "face_up",
    "Choosing the face-up cards",
    "You play these cards last, and everyone can see them. Put up those that beat most piles.",
)
LAY = Topic(
    "pickup",
    "lay",
    "Laying a card, not taking the pile or passing",
    "Every card that you pick up is one more to get rid of. Look for a card that fits first.",
)
TAKE = Topic(
    "pickup",
    "take",
    "Taking the pile or passing, not laying a card",
    "A small pile, or one of good cards, can cost less than the card that would beat it.",
)
KEEP_POWER = Topic(
    "special",
    "keep",
    "Keeping a card with a power, and laying a plain one",
    "A special card can save you later. Spend it only when no plain card will do.",
)
USE_POWER = Topic(
    "special",
    "spend",
    "Spending a card with a power, and keeping a plain one",
    "See what the power wins here: it may burn bad cards, or save your high card for later.",
)
OTHER_POWER = Topic(
    "rank",
    "power",
    "Spending another of your cards with a power",
    "They are not worth the same. Ask which one this pile needs, and which you would miss.",
)
LOWER = Topic(
    "rank",
    "lower",
    "Laying a lower card",
    "A low card seldom fits, so get rid of it when it does. Keep the high ones for high piles.",
)
BLOCK = Topic(
    "rank",
    "block",
    "Laying a higher card when a rival has no hand left",
    "A rival's cards on the table leave them little choice. Lay a card that those may not beat.",
)
HIGHER_EARLY = Topic(
    "rank",
    "higher_drawing",
    "Laying a higher card while there are cards to draw",
    "A higher card can make the next player pick up low ones, or keep a pair in your hand.",
)
HIGHER_LATE = Topic(
    "rank",
    "higher",
    "Laying a higher card once the draw pile is gone",
    "Remember what the next player has picked up, and lay what they cannot beat.",
)
MORE_LOW = Topic(
    "count",
    "more_low",
    "Laying more copies of a low card at once",
    "Low cards are the hardest to get rid of. When one fits, lay all that you have of it.",
)
MORE_HIGH = Topic(
    "count",
    "more_high",
    "Laying more copies of a high or special card at once",
    "Lay them together when that burns the pile, or brings you closer to going out.",
)
FEWER_LOW = Topic(
    "count",
    "fewer_low",
    "Laying fewer copies of a low card at once",
    "A copy that you keep can answer the next pile, or complete four alike.",
)
FEWER_HIGH = Topic(
    "count",
    "fewer_high",
    "Laying fewer copies of a high or special card at once",
    "One such card beats the pile as well as two do. Keep the others for later piles.",
)

DRAWING = Topic("stage", "drawing", "While there are cards to draw")
HAND = Topic("stage", "hand", "From your hand, once the draw pile is gone")
TABLE = Topic("stage", "table", "From your cards on the table")


def stage_of(round: Round) -> Topic:
    if round.phase == "arrange":
        return ARRANGE
    return DRAWING if round.draw else HAND if round.held[round.seat].size else TABLE


def difference_of(round: Round, own: Move, better: Move) -> Topic | None:
    if own.action == "arrange":
        return ARRANGE
    holds_back = own.action in ("pickup", "pass")
    if holds_back != (better.action in ("pickup", "pass")):
        return LAY if holds_back else TAKE
    if not (own.rank and better.rank):  # one flip is as good as another
        return None
    special, better_special = (bool(round.needs.power[move.rank]) for move in (own, better))
    if own.rank == better.rank:
        is_high = special or own.rank >= _HIGH
        if better.count > own.count:
            return MORE_HIGH if is_high else MORE_LOW
        return FEWER_HIGH if is_high else FEWER_LOW
    if special or better_special:
        return OTHER_POWER if special == better_special else KEEP_POWER if special else USE_POWER
    if better.rank < own.rank:
        return LOWER
    if round.draw:
        return HIGHER_EARLY
    sides, hands = round.rules.sides, round.held
    rivals = (s for s, is_in in enumerate(round.playing) if is_in and (s - round.seat) % sides)
    return HIGHER_LATE if all(hands[seat].size for seat in rivals) else BLOCK
