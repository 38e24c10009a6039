// Hunches about the hidden cards in a rival's hand, drawn from what it chose to play.
#pragma once
#include <vector>

#include "dice.hpp"
#include "habit.hpp"

class Hunch {
public:
    // Cards that are added were just drawn, and could be anything.
    void resize(int cards) { hand.resize(cards, fresh_card()); }

    // Multiplies the odds that any of the cards has one of these ranks.
    void doubt(Ranks ranks, float factor) {
        for (Odds& odds : hand)
            for (int rank : ranks) odds[rank] = std::max(int(odds[rank] * factor), UNLIKELY);
    }

    // Hidden cards were played: presumably those that were the likeliest to have this rank.
    void reveal(int rank, int count) {
        const auto less_likely = [rank](const Odds& a, const Odds& b) { return a[rank] < b[rank]; };
        for (; count > 0 && !hand.empty(); --count)
            hand.erase(std::max_element(hand.begin(), hand.end(), less_likely));
    }

    // Takes a likely hand out of the first `left` cards of the deck.
    Cards deal(uint8_t* deck, int& left, Dice& dice) const {
        Cards dealt;
        for (const Odds& odds : hand) {
            int pick = dice.below(left);
            while (dice.below(LIKELY) >= odds[deck[pick]]) pick = dice.below(left);
            dealt += Cards::of(deck[pick]);
            std::swap(deck[pick], deck[--left]);
        }
        return dealt;
    }

private:
    using Odds = std::array<int, RANK_LIMIT>;  // For one card, by rank.
    static constexpr int LIKELY = 1000, UNLIKELY = 10;

    std::vector<Odds> hand;

    static Odds fresh_card() {
        Odds odds;
        odds.fill(LIKELY);
        return odds;
    }
};
