// A rule of thumb that picks a move at a glance, fast enough to play whole rounds out by.
#pragma once
#include "table.hpp"

constexpr int MOST_WORTH = ACE + 3;

// How much a card is worth keeping.
inline int worth(int rank, const Table& table) {
    const Rules& rules = *table.rules;
    if (rules.burners.has(rank)) return MOST_WORTH;
    if (rules.resets.has(rank)) return ACE + 2;
    if (rules.see_through.has(rank)) return ACE + 1;
    return table.descending ? ACE + TWO - rank : rank;
}

inline int cheapest(Ranks ranks, const Table& table) {
    const Rules& rules = *table.rules;
    const Ranks ordinary = ranks - rules.wild;
    if (!ordinary.empty()) return table.descending ? ordinary.highest() : ordinary.lowest();
    for (Ranks kind : {rules.see_through, rules.resets})
        if (!(ranks & kind).empty()) return (ranks & kind).lowest();
    return ranks.lowest();
}

inline Move habitual_arrangement(const Table& table) {
    Cards best = table.seats[table.turn].hand + table.seats[table.turn].face_up;
    while (best.size() > 3) best -= Cards::of(cheapest(best.ranks(), table));
    return {Action::arrange, best};
}

inline Move habitual_move(const Table& table) {
    const Cards reach = table.seats[table.turn].reach();
    const Ranks fitting = table.fitting(reach);
    if (fitting.empty()) return {table.last_resort(), {}};

    const int rank = cheapest(fitting, table);
    const int all = reach.count(rank);
    const bool precious =
        table.rules->wild.has(rank) || (table.draw_count > 0 && worth(rank, table) >= QUEEN &&
                                        all < table.pile.missing_for_four(rank, *table.rules));
    const int count = precious ? table.fewest_to_play(rank) : all;
    if (table.is_barred_finish(rank, count)) return table.moves().items[0];
    return {Action::play, Cards::of(rank, count)};
}
