"""The ways in which a move of Palace can differ from a coach's, and the stages of a round."""

from arena.palace.moves import Move
from arena.palace.round import Round
from arena.records import Topic

_HIGH = 11  # from the jack up

ARRANGE = Topic("arrange", "face_up", "Choosing your face-up cards as the coach does")
LAY = Topic("pickup", "lay", "Laying a card, not taking the pile or passing")
TAKE = Topic("pickup", "take", "Taking the pile or passing, not laying a card")
KEEP_POWER = Topic("special", "keep", "Keeping a card with a power, and laying a plain one")
USE_POWER = Topic("special", "spend", "Spending a card with a power, and keeping a plain one")
OTHER_POWER = Topic("rank", "power", "Spending another of your cards with a power")
LOWER = Topic("rank", "lower", "Laying a lower card")
HIGHER = Topic("rank", "higher", "Laying a higher card")
MORE_LOW = Topic("count", "more_low", "Laying more copies of a low card at once")
MORE_HIGH = Topic("count", "more_high", "Laying more copies of a high or special card at once")
FEWER_LOW = Topic("count", "fewer_low", "Laying fewer copies of a low card at once")
FEWER_HIGH = Topic("count", "fewer_high", "Laying fewer copies of a high or special card at once")

DRAWING = Topic("stage", "drawing", "While there are cards to draw")
HAND = Topic("stage", "hand", "From your hand, once the draw pile is gone")
TABLE = Topic("stage", "table", "From your cards on the table")


def stage_of(round: Round) -> Topic:
    if round.phase == "arrange":
        return ARRANGE
    return DRAWING if round.draw else HAND if round.hands[round.seat] else TABLE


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
    return LOWER if better.rank < own.rank else HIGHER
