// Judges moves in a standard two-seat round with the network, and counts the work that it does.
#pragma once
#include "habit.hpp"
#include "network.hpp"

class Judge {
public:
    long work = 0;           // Tables visited so far.
    const bool predictable;  // Whether the rival can be expected to play by habit.

    explicit Judge(bool predictable) : predictable(predictable) {}

    // The chance of the seat that has just moved.
    float after_move(const Table& table, int mover) {
        if (!table.seats[mover].is_in()) return 1;
        if (table.stalled()) return 0.5f;
        ++work;
        // An edge fades as a stall nears, so the seat that is ahead looks for progress.
        const bool will_draw = table.draw_count > 0 && table.seats[mover].hand.size() < 3;
        const float nearness = will_draw ? 0 : float(table.quiet) / table.rules->stall_limit;
        const float edge = network.chance(table, mover, predictable) - 0.5f;
        return 0.5f + edge * (1 - nearness * nearness);
    }

    // The chance of the seat to move, if it makes this move. It rests on nothing hidden from it.
    float at_a_glance(const Table& table, Move move) {
        if (move.action == Action::flip) return before_flip(table);
        Table next = table;
        next.make_before_drawing(move);
        return after_move(next, table.turn);
    }

    Move favourite(const Table& table) {
        const Moves moves = table.moves();
        Move best = moves.items[0];
        if (moves.size == 1) return best;
        float best_chance = -1;
        for (Move move : moves) {
            const float chance = at_a_glance(table, move);
            if (chance > best_chance) {
                best = move;
                best_chance = chance;
            }
        }
        return best;
    }

    // Makes the move, lets both seats play on, and judges the mover's last one.
    float look_ahead(Table table, Move move, int further_moves) {
        const int me = table.turn;
        for (; further_moves > 0; --further_moves) {
            table.make(move);
            if (!table.seats[me].is_in()) return 1;
            while (table.turn != me) {
                table.make(predictable ? habitual_move(table) : favourite(table));
                if (!table.seats[1 - me].is_in()) return 0;
            }
            if (table.stalled()) return 0.5f;
            move = favourite(table);
        }
        return at_a_glance(table, move);
    }

private:
    Network network;

    float before_flip(const Table& table) {
        // To the mover, the rival's hidden cards might as well be face down.
        const Seat& rival = table.seats[1 - table.turn];
        const Cards hidden = rival.hand - rival.shown, unseen = table.stock + hidden;
        float total = 0;
        for (int rank : unseen.ranks()) {
            Table next = table;
            if (table.stock.count(rank) == 0) {
                const Cards mine = Cards::of(rank);
                const Cards theirs = Cards::of(table.stock.ranks().lowest());
                next.stock = table.stock + mine - theirs;
                next.seats[1 - table.turn].hand = rival.hand + theirs - mine;
            }
            next.flip(rank);
            total += unseen.count(rank) * after_move(next, table.turn);
        }
        return total / unseen.size();
    }
};
