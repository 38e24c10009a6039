// Chooses the moves of one round.
#pragma once
#include <map>

#include "search.hpp"

class Champion {
public:
    Champion(const View& start, int seed, Reputation& reputation)
        : reputation(reputation), counter(start, reputation), dice(seed) {}

    // Returns an index into `turn.legal`.
    int choose(const Turn& turn) {
        counter.watch(turn);
        if (turn.phase == Phase::unknown) return 0;
        if (turn.phase == Phase::again || turn.phase == Phase::jump) return answer_offer(turn);

        Candidates& candidates = positions[fingerprint(turn)];
        if (candidates.empty()) {
            candidates = distinct_moves(turn);
            if (candidates.size() > 1)
                Search(counter, dice, turn.phase, reputation.is_predictable()).rate(candidates);
        }
        Candidate& best = *std::max_element(
            candidates.begin(), candidates.end(),
            [](const Candidate& a, const Candidate& b) { return a.chance < b.chance; });

        // Should this position come back, the move has led round in a circle, and is that much
        // nearer to a tie. So a bot that is ahead tries something else, and one behind repeats it.
        best.chance = 0.5f + (best.chance - 0.5f) * EDGE_LEFT_AFTER_CYCLE;
        return best.index;
    }

private:
    static constexpr float EDGE_LEFT_AFTER_CYCLE = 0.8f;

    const Reputation& reputation;
    CardCounter counter;
    Dice dice;
    std::map<uint64_t, Candidates> positions;

    // The offers end with the largest play, then `pass`. Only cards worth keeping are held back.
    static int answer_offer(const Turn& turn) {
        const Table& table = turn.view.table;
        const int pass = turn.legal.size() - 1;
        const int too_good = turn.phase == Phase::jump ? ACE + 1 : QUEEN;
        const bool keep = table.draw_count > 0 && worth(turn.legal[0].rank(), table) >= too_good;
        return keep ? pass : pass - 1;
    }

    // One flip is as good as another, and so is any order of the same face-up cards.
    static Candidates distinct_moves(const Turn& turn) {
        Candidates candidates;
        for (int index = 0; index < int(turn.legal.size()); ++index) {
            const Move move = turn.legal[index];
            const auto is_same = [move](const Candidate& other) { return other.move == move; };
            if (std::none_of(candidates.begin(), candidates.end(), is_same))
                candidates.push_back({move, index, 0.5f});
        }
        return candidates;
    }

    static uint64_t fingerprint(const Turn& turn) {
        const Table& table = turn.view.table;
        uint64_t hash = 0;
        const auto mix = [&hash](auto... facts) { ((hash = scramble(hash + facts + 1)), ...); };
        mix(table.pile.cards.bits, table.pile.top, table.pile.run);
        mix(table.draw_count, table.direction, table.descending);
        for (const Seat& seat : table.seats)
            mix(seat.hand.bits, seat.face_up.bits, seat.face_down_count);
        for (int count : turn.view.hand_counts) mix(count);
        for (Move move : turn.legal) mix(int(move.action), move.cards.bits);
        return hash;
    }
};
