// Tries moves on the same guessed deals, and drops each as soon as it is clearly no better.
#pragma once
#include <vector>

#include "table.hpp"

struct Candidate {
    Move move;
    int index;     // In the referee's list of legal moves.
    float chance;  // Of winning after this move, as far as is known.
};
using Candidates = std::vector<Candidate>;

class Race {
public:
    int deals = 0;

    explicit Race(const Candidates& candidates) {
        for (const Candidate& candidate : candidates)
            runners.push_back({candidate.move, std::vector<float>(candidates.size())});
    }

    bool is_decided() const { return dropped + 1 == int(runners.size()); }

    // `result_of` tries one move on the deal at hand.
    template <class ResultOf>
    void run_deal(ResultOf result_of) {
        for (Runner& runner : runners)
            if (runner.running) runner.total += runner.latest = result_of(runner.move);
        for (Runner& runner : runners) {
            for (size_t other = 0; other < runners.size(); ++other) {
                const float gap = runner.latest - runners[other].latest;
                runner.squared_gaps[other] += gap * gap;
            }
        }
        if (++deals >= FEWEST_DEALS) drop_stragglers();
    }

    // A dropped move keeps its gap to the lead, wherever later deals have taken the lead.
    float chance(int index) const {
        const Runner& runner = runners[index];
        return runner.running ? runner.total / deals : leader().total / deals - runner.gap;
    }

private:
    static constexpr int FEWEST_DEALS = 24;
    static constexpr float STANDARD_ERRORS = 2.5f;
    static constexpr float NEGLIGIBLE = 0.001f;  // An edge that is not worth more deals.

    struct Runner {
        Move move;
        std::vector<float> squared_gaps;  // To each other runner, summed over the deals.
        float latest = 0, total = 0;
        float gap = 0;  // Behind the leader.
        bool running = true;
    };

    std::vector<Runner> runners;
    int dropped = 0;

    const Runner& leader() const {
        const auto is_behind = [](const Runner& a, const Runner& b) {
            return a.running == b.running ? a.total < b.total : b.running;
        };
        return *std::max_element(runners.begin(), runners.end(), is_behind);
    }

    void drop_stragglers() {
        const Runner& first = leader();
        for (size_t index = 0; index < runners.size(); ++index) {
            Runner& runner = runners[index];
            if (!runner.running || &runner == &first) continue;
            runner.gap = (first.total - runner.total) / deals;
            const float variance = first.squared_gaps[index] / deals - runner.gap * runner.gap;
            const float margin = (runner.gap + NEGLIGIBLE) / STANDARD_ERRORS;
            runner.running = margin * margin * deals <= variance;
            dropped += !runner.running;
        }
    }
};
