// Describes a two-seat table to the network, using only what one seat can know of it.
#pragma once
#include "table.hpp"

// Each fact, such as "two kings in my hand" or "five cards to draw", has its own row of weights.
class Features {
    static constexpr int SIZES = 13, KINDS = 10, NEEDS = 13, DRAWS = 16, CASTLES = 7, ANSWERS = 8;

public:
    static constexpr int BAGS = 6, MEASURES = 14, STAGES = 6;
    static constexpr int ROWS_PER_BAG = 4 * (RANK_LIMIT - TWO);
    static constexpr int ROWS = 1 + BAGS * ROWS_PER_BAG + 3 * SIZES + 2 * KINDS + 2 * NEEDS +
                                DRAWS + 2 * CASTLES + 2 * ANSWERS + 4 + 12 + 2;

    std::array<Cards, BAGS> bags;
    std::array<uint16_t, MEASURES> measure_rows;
    int stage;  // Drawing, playing out the hands, or playing from the table; for each kind of
                // rival.

    // Row 0 is all zeros, and stands for no card of the rank.
    static int bag_row(int bag, int rank, int count) {
        return count ? bag * ROWS_PER_BAG + 4 * (rank - TWO) + count : 0;
    }

    Features(const Table& table, int viewer, bool predictable) {
        const Seat &me = table.seats[viewer], &rival = table.seats[1 - viewer];
        const Cards hidden = rival.hand - rival.shown, unseen = table.stock + hidden;
        const int my_castle = me.face_up.size() + me.face_down_count;
        const int rival_castle = rival.face_up.size() + rival.face_down_count;
        bags = {me.hand, rival.shown, table.pile.cards, unseen, me.face_up, rival.face_up};
        stage = table.draw_count > 0 ? 0 : my_castle + rival_castle == 12 ? 1 : 2;
        if (predictable) stage += STAGES / 2;

        int measured = 0, first_row = 1 + BAGS * ROWS_PER_BAG;
        const auto measure = [&](int value, int choices) {
            measure_rows[measured++] = first_row + std::min(value, choices - 1);
            first_row += choices;
        };
        measure(me.hand.size(), SIZES);
        measure(rival.hand.size(), SIZES);
        measure(table.pile.cards.size(), SIZES);
        measure((me.hand.ranks() - table.rules->wild).size(), KINDS);
        measure((rival.shown.ranks() - table.rules->wild).size(), KINDS);
        measure((table.turn == viewer) * NEEDS + table.need.min - TWO, 2 * NEEDS);
        measure(std::min(table.draw_count, 6 + table.draw_count / 4), DRAWS);
        measure(my_castle, CASTLES);
        measure(rival_castle, CASTLES);

        const Cards rival_known = rival.hand.empty() ? rival.face_up : rival.shown;
        const int rival_unknown = rival.reach().empty() ? 1 : hidden.size();
        measure(answer(table, me.reach(), me.reach().empty(), unseen), ANSWERS);
        measure(answer(table, rival_known, rival_unknown, unseen), ANSWERS);
        measure(hidden.size(), 4);

        const auto makes_four = [&](Cards cards) {
            return cards.count(table.pile.top) + table.pile.run >= 4;
        };
        measure(3 * table.pile.run + makes_four(rival_known) + 2 * makes_four(me.reach()), 12);
        measure(predictable, 2);
    }

private:
    // Grades a seat's answer to the pile: 0 none, 1 to 5 by luck, 6 a wild card, 7 an ordinary one.
    static int answer(const Table& table, Cards known, int unknown, Cards unseen) {
        const Ranks accepted = table.accepted(), fitting = known.ranks() & accepted;
        if (!fitting.empty()) return (fitting - table.rules->wild).empty() ? 6 : 7;
        if (unknown == 0) return 0;
        const int all = unseen.size(), useless = all - unseen.among(accepted).size();
        int misses = 1, ways = 1;
        for (int card = 0; card < unknown; ++card) {
            misses *= useless - card;
            ways *= all - card;
        }
        return 5 - 5 * misses / ways;
    }
};
