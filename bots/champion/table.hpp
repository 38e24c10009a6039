// A round of Palace to play ahead in. It leaves out `castle_order`, `play_again` and `jump_in`,
// which is safe because the move that is sent always comes from the referee's own list.
#pragma once
#include <algorithm>
#include <array>

#include "rules.hpp"

enum class Action : uint8_t { play, flip, pickup, pass, arrange };

struct Move {
    Action action;
    Cards cards;  // Those played, or those laid face up.

    int rank() const { return cards.ranks().lowest(); }
    bool operator==(Move other) const {
        return action == other.action && cards.bits == other.cards.bits;
    }
};

struct Moves {
    static constexpr int MOST = 2 * RANK_LIMIT;
    Move items[MOST];
    int size;

    Moves() : size(0) {}
    void add(Action action, Cards cards = {}) { items[size++] = {action, cards}; }
    const Move* begin() const { return items; }
    const Move* end() const { return items + size; }
};

struct Seat {
    Cards hand;
    Cards shown;  // The part of the hand that everyone saw go into it.
    Cards face_up;
    int face_down_count = 0;
    std::array<uint8_t, 3> face_down{};

    Cards reach() const { return hand.empty() ? face_up : hand; }
    bool is_in() const { return face_down_count > 0 || !hand.empty(); }
    int size() const { return (hand + face_up).size() + face_down_count; }
};

struct Pile {
    Cards cards;
    uint8_t top = 0, run = 0;          // The topmost rank, and how many of it lie together.
    uint8_t solid = 0, solid_run = 0;  // The same, looking through invisible cards and jokers.
    uint8_t beneath = 0;               // The rank that `solid` lies on.

    void add(int rank, int count, const Rules& rules) {
        cards += Cards::of(rank, count);
        run = count + (rank == top ? run : 0);
        top = rank;
        if (rules.see_through.has(rank)) return;
        beneath = rank == solid ? beneath : solid;
        solid_run = count + (rank == solid ? solid_run : 0);
        solid = rank;
    }

    // How many cards of this rank would make four alike.
    int missing_for_four(int rank, const Rules& rules) const {
        if (rules.four_in_one_play) return 4;
        if (rules.four_through_invisible && rank == solid) return 4 - solid_run;
        return rank == top ? 4 - run : 4;
    }
};

struct Need {
    uint8_t min = TWO, max = ACE, count = 1;
};

struct Table {
    const Rules* rules = nullptr;
    std::array<Seat, MAX_SEATS> seats;
    Pile pile;
    Need need;
    Cards stock;                         // The draw pile and all face-down cards together.
    const uint8_t* draw_pile = nullptr;  // Drawn from the back; copies of a table share it.
    int draw_count = 0;
    int turn = 0;
    int first = 0;  // Who leads once the cards are arranged.
    int direction = 1;
    int quiet = 0;  // The stall counter.
    bool descending = false;
    bool waiting = false;  // The seat to move follows a `wait` card.

    int next_seat(int seat) const {
        for (int tried = 0; tried < rules->seats; ++tried) {
            seat += direction;
            seat = seat < 0 ? rules->seats - 1 : seat == rules->seats ? 0 : seat;
            if (seats[seat].is_in()) break;
        }
        return seat;
    }

    bool stalled() const { return quiet > rules->stall_limit; }

    // The ranks that the pile accepts, leaving aside how many cards it needs.
    Ranks accepted() const {
        if (waiting) return Ranks::only(pile.top);
        Ranks wild = rules->wild;
        if (rules->burn_obeys_max) wild = wild - (rules->burners - Ranks::between(TWO, need.max));
        return wild | Ranks::between(need.min, need.max);
    }

    int fewest_to_play(int rank) const {
        return rules->match_count == MatchCount::plain && rules->wild.has(rank) ? 1 : need.count;
    }

    // The ranks among these cards of which there are enough to follow the pile.
    Ranks fitting(Cards cards) const {
        Ranks enough = cards.ranks_with(need.count);
        if (rules->match_count == MatchCount::plain)
            enough = enough | (cards.ranks() & rules->wild);
        return enough & accepted();
    }

    bool is_barred_finish(int rank, int count) const {
        return rules->no_special_finish && rules->special.has(rank) && seats[turn].size() == count;
    }

    // What the seat to move does when it has no card to play from its hand or face-up cards.
    Action last_resort() const {
        if (waiting) return Action::pass;
        if (seats[turn].reach().empty()) return Action::flip;
        return pile.cards.empty() ? Action::pass : Action::pickup;
    }

    // The moves worth a look: of each rank, only the fewest copies that fit and all of them.
    Moves moves() const {
        Moves moves;
        const Cards reach = seats[turn].reach();
        for (int rank : fitting(reach)) {
            const int fewest = fewest_to_play(rank), all = reach.count(rank);
            if (all > fewest && !is_barred_finish(rank, all))
                moves.add(Action::play, Cards::of(rank, all));
            if (!is_barred_finish(rank, fewest)) moves.add(Action::play, Cards::of(rank, fewest));
        }
        const bool may_pick_up = rules->voluntary_pickup && !waiting && !pile.cards.empty();
        if (moves.size == 0 || waiting) moves.add(last_resort());
        if (may_pick_up && moves.items[0].action != Action::pickup) moves.add(Action::pickup);
        return moves;
    }

    void make(Move move) {
        Seat& mover = seats[turn];
        make_before_drawing(move);
        while (draw_count > 0 && mover.hand.size() < rules->draw_to)
            mover.hand += Cards::of(draw());
    }

    // Stops short of the draw, so that a move can be judged without a peek at the next card.
    void make_before_drawing(Move move) {
        Seat& mover = seats[turn];
        switch (move.action) {
            case Action::play: return play(move.rank(), move.cards.count(move.rank()));
            case Action::flip: return flip(mover.face_down[mover.face_down_count - 1]);
            case Action::pickup: return pick_up();
            case Action::pass: return end_turn();
            case Action::arrange: return arrange(move.cards);
        }
    }

    void flip(int rank) {
        const bool fits = !fitting(Cards::of(rank)).empty() && !is_barred_finish(rank, 1);
        --seats[turn].face_down_count;
        stock -= Cards::of(rank);
        quiet = 0;
        if (fits) return lay(rank, 1);
        pile.cards += Cards::of(rank);
        pick_up();
    }

private:
    int draw() {
        const int rank = draw_pile[--draw_count];
        stock -= Cards::of(rank);
        quiet = 1;
        return rank;
    }

    void arrange(Cards face_up) {
        Seat& mover = seats[turn];
        mover.shown = mover.face_up.without(face_up);
        mover.hand = mover.hand + mover.face_up - face_up;
        mover.face_up = face_up;
        turn = seats[first].is_in() ? first : next_seat(first);
    }

    void play(int rank, int count) {
        Seat& mover = seats[turn];
        if (mover.hand.empty()) {
            mover.face_up -= Cards::of(rank, count);
            quiet = 0;
        } else {
            mover.hand -= Cards::of(rank, count);
            mover.shown.remove_up_to(rank, count);
        }
        lay(rank, count);
    }

    void lay(int rank, int count) {
        const Power power = rules->powers[rank];
        if (power == Power::burn || count >= pile.missing_for_four(rank, *rules)) return burn();
        pile.add(rank, count, *rules);
        if (power == Power::joker || power == Power::reverse) direction = -direction;
        if (power == Power::invert) descending = !descending;
        if (power == Power::reset) need = {};
        if (!rules->wild.has(rank)) set_need(rank, count, power);
        if (power == Power::skip) turn = next_seat(turn);
        end_turn();
        waiting = power == Power::wait;
    }

    void set_need(int rank, int count, Power power) {
        need = {};
        if (rules->match_count != MatchCount::off) need.count = count;
        if (power == Power::under) {
            need.max = (pile.beneath && !rules->wild.has(pile.beneath) ? pile.beneath : rank) - 1;
        } else if (descending || power == Power::lower) {
            need.max = rank;
        } else {
            need.min = rank;
        }
    }

    void burn() {
        pile = {};
        need = {};
        waiting = false;
        if (rules->top_card_after_burn && draw_count > 0) turn_top_card();
        if (!seats[turn].is_in()) turn = next_seat(turn);
        quiet = 1;
    }

    void turn_top_card() {
        const int rank = draw();
        pile.add(rank, 1, *rules);
        if (rules->wild.has(rank)) return;
        if (rules->top_card_under) {
            need.max = rank - 1;
        } else {
            set_need(rank, 1, Power::none);
        }
    }

    void pick_up() {
        seats[turn].hand += pile.cards;
        seats[turn].shown += pile.cards;
        pile = {};
        need = {};
        end_turn();
    }

    void end_turn() {
        turn = next_seat(turn);
        waiting = false;
        ++quiet;
    }
};
