// Card counting: which cards are gone, who holds which, and what the unseen ones might be.
#pragma once
#include "hunch.hpp"
#include "messages.hpp"

// How often the rivals were seen to depart from habit. One process always meets the same rivals,
// so this outlasts a round.
struct Reputation {
    int moves = 0, surprises = 0;

    bool is_predictable() const { return 25 * surprises <= moves; }
};

class CardCounter {
public:
    CardCounter(const View& start, Reputation& reputation)
        : rules(*start.table.rules), reputation(reputation), view(start) {
        for (int seat = 0; seat < rules.seats; ++seat)
            dealt_face_up[seat] = start.table.seats[seat].face_up;
    }

    void watch(const Turn& turn) {
        for (const Event& event : turn.events) watch(event);
        const int first = view.table.first;
        view = turn.view;
        view.table.first = first;

        Cards unseen = rules.deck().without(burned + view.table.pile.cards);
        for (int seat = 0; seat < rules.seats; ++seat) {
            if (view.hand_counts[seat] == 0) shown[seat] = {};  // It may have forfeited.
            Seat& known = view.table.seats[seat];
            known.shown = shown[seat];
            if (seat != view.table.turn) known.hand = shown[seat];
            unseen = unseen.without(known.hand + known.face_up);
            hunches[seat].resize(view.hand_counts[seat] - known.hand.size());
        }
        view.table.stock = unseen;
    }

    // A full table that agrees with all that was seen. Its draw pile lasts until the next guess.
    Table guess(Dice& dice) {
        Table table = view.table;
        int left = 0;
        for (int rank : table.stock.ranks())
            for (int copy = 0; copy < table.stock.count(rank); ++copy) deck[left++] = rank;
        for (int seat = 0; seat < rules.seats; ++seat) {
            const Cards hidden = hunches[seat].deal(deck.data(), left, dice);
            table.seats[seat].hand += hidden;
            table.stock -= hidden;
        }
        for (int card = 1; card < left; ++card) std::swap(deck[card], deck[dice.below(card + 1)]);
        for (Seat& seat : table.seats)
            for (int card = 0; card < seat.face_down_count; ++card)
                seat.face_down[card] = deck[--left];
        table.draw_pile = deck.data();
        return table;
    }

private:
    // How much less likely a hidden card becomes when habit would have played it.
    static constexpr float DOUBT_IF_PREDICTABLE = 0.05f;
    static constexpr float DOUBT = 0.5f;

    const Rules& rules;
    Reputation& reputation;
    View view;
    Cards burned;
    std::array<Cards, MAX_SEATS> dealt_face_up, shown;
    std::array<Hunch, MAX_SEATS> hunches;
    int worth_to_beat = 0;  // Roughly what the pile needed when the event at hand took place.
    std::array<uint8_t, 108> deck{};

    void watch(const Event& event) {
        const int seat = event.seat;
        switch (event.kind) {
            case Event::arrange: return watch_arrangement(seat, event.cards);
            case Event::play_from_hand: return watch_play(seat, event.cards);
            case Event::play_from_table: return follow_need(event.cards.ranks().lowest());
            case Event::pickup:
                passed_over(seat, worth_between(worth_to_beat, MOST_WORTH));
                shown[seat] += event.cards;
                worth_to_beat = 0;
                return;
            case Event::burn:
                burned += event.cards;
                worth_to_beat = 0;
                return;
            case Event::unimportant: return;
        }
    }

    void watch_arrangement(int seat, Cards face_up) {
        shown[seat] = dealt_face_up[seat].without(face_up);
        hunches[seat].resize(rules.hand_size - shown[seat].size());
        if (!rules.may_arrange) return;
        const int least = worth(cheapest(face_up.ranks(), view.table), view.table);
        hunches[seat].doubt(worth_between(least + 1, MOST_WORTH), doubt());
    }

    void watch_play(int seat, Cards played) {
        const int rank = played.ranks().lowest(), value = worth(rank, view.table);
        hunches[seat].reveal(rank, played.without(shown[seat]).size());
        shown[seat] = shown[seat].without(played);
        // Habit lays its cheapest rank that fits and, below the queen, every copy of it.
        passed_over(seat, worth_between(worth_to_beat, value < QUEEN ? value : value - 1));
        follow_need(rank);
    }

    // Habit would have played one of these ranks, had the seat held any.
    void passed_over(int seat, Ranks ranks) {
        hunches[seat].doubt(ranks, doubt());
        if (seat == view.table.turn || shown[seat].empty()) return;
        ++reputation.moves;
        reputation.surprises += !shown[seat].among(ranks).empty();
    }

    float doubt() const { return reputation.is_predictable() ? DOUBT_IF_PREDICTABLE : DOUBT; }

    void follow_need(int rank) {
        if (rules.see_through.has(rank)) return;
        worth_to_beat = rules.wild.has(rank) ? 0 : worth(rank, view.table);
    }

    Ranks worth_between(int least, int most) const {
        Ranks ranks;
        for (int rank = TWO; rank <= JOKER; ++rank) {
            const int value = worth(rank, view.table);
            if (value >= least && value <= most) ranks = ranks | Ranks::only(rank);
        }
        return ranks;
    }
};
