// Judges a move under any rules and at any number of seats, by playing the round out by habit.
#pragma once
#include "habit.hpp"

class Playout {
public:
    long work = 0;  // Moves made so far.

    // The share of the other sides still in that the mover's side goes on to beat.
    float result(Table table, Move move) {
        const int side = table.turn % table.rules->sides;
        const int rivals = rivals_in(table, side);
        const long give_up_at = work + LONGEST;
        while (!table.stalled() && ++work < give_up_at) {
            const Seat& mover = table.seats[table.turn];
            table.make(move);
            if (!mover.is_in()) {
                const int rivals_left = rivals_in(table, side);
                if (rivals_left == 0 || cards_held(table, side) == 0)
                    return float(rivals_left) / rivals;
            }
            move = habitual_move(table);
        }
        return stall_points(table, side) / rivals;
    }

private:
    static constexpr int LONGEST = 1000;  // In case `stall_limit` is huge.

    static int cards_held(const Table& table, int side) {
        int cards = 0;
        for (int seat = side; seat < table.rules->seats; seat += table.rules->sides)
            cards += table.seats[seat].size();
        return cards;
    }

    static int rivals_in(const Table& table, int side) {
        int rivals = 0;
        for (int other = 0; other < table.rules->sides; ++other)
            rivals += other != side && cards_held(table, other) > 0;
        return rivals;
    }

    static float stall_points(const Table& table, int side) {
        if (!table.rules->fewest_cards_win_stall) return 0.5f * rivals_in(table, side);
        const int mine = cards_held(table, side);
        float points = 0;
        for (int other = 0; other < table.rules->sides; ++other) {
            const int theirs = cards_held(table, other);
            if (other != side && theirs >= mine) points += theirs > mine ? 1 : 0.5f;
        }
        return points;
    }
};
