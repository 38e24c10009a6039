// With the draw pile gone, a two-seat round is small enough to search: alpha-beta over both seats'
// moves, with a chance node for each flip. Lines that end the round have their exact value.
#pragma once
#include "judge.hpp"

class Endgame {
public:
    Endgame(Judge& judge, int me) : judge(judge), me(me) {}

    // The mover's chance after this move, searched so many plies deep.
    float value(const Table& table, Move move, int depth, float alpha = 0, float beta = 1) {
        ++judge.work;
        if (move.action != Action::flip) {
            Table next = table;
            next.make(move);
            return after_move(next, table.turn, depth - 1, alpha, beta);
        }
        float total = 0;
        for (int rank : table.stock.ranks()) {
            Table next = table;
            next.flip(rank);
            const float chance = after_move(next, table.turn, depth - FLIP_PLIES, 0, 1);
            total += table.stock.count(rank) * chance;
        }
        return total / table.stock.size();
    }

private:
    static constexpr int FLIP_PLIES = 2;  // A flip has many outcomes, so it uses up more depth.
    // Only the moves that look best at a glance are followed.
    static constexpr int BREADTH = 3;
    static constexpr float HOPELESS_GAP = 0.1f;

    Judge& judge;
    int me;

    float after_move(const Table& table, int mover, int depth, float alpha, float beta) {
        // The network has not learned to judge for a rival that plays by habit.
        const bool can_judge = mover == me || !judge.predictable;
        if ((depth <= 0 && can_judge) || !table.seats[mover].is_in() || table.stalled())
            return judge.after_move(table, mover);
        if (table.turn == mover) return best(table, depth, alpha, beta);
        return 1 - best(table, depth, 1 - beta, 1 - alpha);
    }

    float best(const Table& table, int depth, float alpha, float beta) {
        if (judge.predictable && table.turn != me)
            return value(table, habitual_move(table), depth + 1, alpha, beta);
        const Moves moves = table.moves();
        if (moves.size == 1) return value(table, moves.items[0], depth, alpha, beta);

        std::array<float, Moves::MOST> glances;
        for (int index = 0; index < moves.size; ++index)
            glances[index] = judge.at_a_glance(table, moves.items[index]);
        const auto promising = [&] { return std::max_element(&glances[0], &glances[moves.size]); };
        const float best_glance = *promising();
        if (depth <= 1) return best_glance;

        float found = 0;
        for (int tried = 0; tried < BREADTH && found < beta; ++tried) {
            float* glance = promising();
            if (*glance < best_glance - HOPELESS_GAP) break;
            *glance = -1;
            const Move move = moves.items[glance - &glances[0]];
            found = std::max(found, value(table, move, depth, std::max(alpha, found), beta));
        }
        return found;
    }
};
