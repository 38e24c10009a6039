// Works out the chance of each candidate move. Budgets count work, never time, so games repeat.
#pragma once
#include <cmath>
#include <map>

#include "counter.hpp"
#include "endgame.hpp"
#include "playout.hpp"
#include "race.hpp"

class Search {
public:
    Search(CardCounter& counter, Dice& dice, Phase phase, bool predictable)
        : counter(counter), dice(dice), phase(phase), judge(predictable), sample(guess()) {}

    void rate(Candidates& candidates) {
        if (sample.rules->is_standard_duel()) return rate_by_network(candidates);
        rate_by_playouts(candidates);
    }

private:
    // Budgets for one move.
    static constexpr int TABLES_JUDGED = 12000;
    static constexpr int MOVES_PLAYED_OUT = 80000;
    static constexpr int MOST_DEALS = 2000;

    // Only the moves that look best at a glance are searched.
    static constexpr int SHORTLIST = 5;
    static constexpr float SHORTLIST_GAP = 0.08f;
    static constexpr float AS_GOOD_AS_WON = 0.95f;  // Then the glance is enough.
    static constexpr float TRUST_IN_GLANCE = 0.2f;  // Its share in the final verdict.

    static constexpr int MOVES_AHEAD = 2;  // Own moves after the candidate, while cards are drawn.
    static constexpr int ENDGAME_DEALS = 12;
    static constexpr int ENDGAME_DEPTH = 24;
    static constexpr float PLAYOUT_NOISE = 0.4f;  // Of the gap between two moves on one deal.

    CardCounter& counter;
    Dice& dice;
    Phase phase;
    Judge judge;
    Table sample;  // Any one guess, for questions that the hidden cards do not affect.

    // While cards are being arranged, the rivals are taken to arrange theirs by habit.
    Table guess() {
        Table table = counter.guess(dice);
        if (phase != Phase::arrange) return table;
        const int me = table.turn;
        for (int seat = 0; seat < table.rules->seats; ++seat) {
            table.turn = seat;
            if (seat != me && table.seats[seat].is_in()) table.make(habitual_arrangement(table));
        }
        table.turn = me;
        return table;
    }

    // Returns the number of deals that were tried.
    template <class ResultOf>
    int race(Candidates& candidates, const long& work, int budget, ResultOf result_of) {
        Race race(candidates);
        do {
            const Table table = guess();
            race.run_deal([&](Move move) { return result_of(table, move); });
        } while (work < budget && race.deals < MOST_DEALS && !race.is_decided());
        for (size_t index = 0; index < candidates.size(); ++index)
            candidates[index].chance = race.chance(index);
        return race.deals;
    }

    void rate_by_playouts(Candidates& candidates) {
        if (phase == Phase::arrange) return favour(candidates, habitual_arrangement(sample), 1);
        Playout playout;
        const int deals =
            race(candidates, playout.work, MOVES_PLAYED_OUT,
                 [&](const Table& table, Move move) { return playout.result(table, move); });
        // Habit stands unless another move beats it by more than the noise.
        favour(candidates, habitual_move(sample), PLAYOUT_NOISE / std::sqrt(float(deals)));
    }

    static void favour(Candidates& candidates, Move move, float bonus) {
        for (Candidate& candidate : candidates)
            if (candidate.move == move) candidate.chance += bonus;
    }

    void rate_by_network(Candidates& candidates) {
        for (Candidate& candidate : candidates)
            candidate.chance = judge.at_a_glance(sample, candidate.move);
        std::stable_sort(
            candidates.begin(), candidates.end(),
            [](const Candidate& a, const Candidate& b) { return a.chance > b.chance; });
        Candidates shortlist;
        for (const Candidate& candidate : candidates)
            if (int(shortlist.size()) < SHORTLIST &&
                candidate.chance > candidates[0].chance - SHORTLIST_GAP)
                shortlist.push_back(candidate);
        if (shortlist.size() == 1 || candidates[0].chance > AS_GOOD_AS_WON) return;

        if (sample.draw_count == 0) {
            search_endgame(shortlist);
        } else {
            race(shortlist, judge.work, TABLES_JUDGED, [&](const Table& table, Move move) {
                return judge.look_ahead(table, move, MOVES_AHEAD);
            });
        }

        // What the search changed about the favourite goes for the unsearched moves too.
        const float correction = shortlist[0].chance - candidates[0].chance;
        for (size_t index = 0; index < candidates.size(); ++index) {
            float& chance = candidates[index].chance;
            chance += correction;
            if (index < shortlist.size())
                chance += (shortlist[index].chance - chance) * (1 - TRUST_IN_GLANCE);
        }
    }

    void search_endgame(Candidates& candidates) {
        // Few cards are hidden by now, so guesses repeat, and each is searched only once.
        struct Deal {
            Table table;
            float share;
        };
        std::map<uint64_t, Deal> deals;
        for (int deal = 0; deal < ENDGAME_DEALS; ++deal) {
            const Table table = guess();
            Deal& same = deals.try_emplace(table.stock.bits, Deal{table, 0}).first->second;
            same.share += 1.0f / ENDGAME_DEALS;
        }
        // The next depth costs about as much as all those before it.
        Endgame endgame(judge, sample.turn);
        for (int depth = 2; depth <= ENDGAME_DEPTH && judge.work < TABLES_JUDGED / 2; ++depth) {
            for (Candidate& candidate : candidates) {
                candidate.chance = 0;
                for (const auto& [stock, deal] : deals)
                    candidate.chance +=
                        deal.share * endgame.value(deal.table, candidate.move, depth);
            }
        }
    }
};
