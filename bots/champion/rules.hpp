// The settings that the search takes into account.
#pragma once
#include <array>

#include "cards.hpp"

constexpr int MAX_SEATS = 6;

enum class Power { none, reset, burn, invisible, joker, reverse, skip, wait, invert, lower, under };
enum class MatchCount { off, all, plain };

struct Rules {
    int seats = 2, sides = 2;
    int decks = 1;
    int hand_size = 3, draw_to = 3;
    int stall_limit = 200;
    MatchCount match_count = MatchCount::off;
    bool jokers = true;
    bool four_in_one_play = false;
    bool four_through_invisible = false;
    bool burn_obeys_max = false;
    bool voluntary_pickup = true;
    bool top_card_after_burn = false;
    bool top_card_under = false;
    bool no_special_finish = false;
    bool fewest_cards_win_stall = false;
    bool descending = false;
    bool may_arrange = true;

    std::array<Power, RANK_LIMIT> powers{};
    Ranks special, wild, resets, burners, see_through;

    void give_power(int rank, Power power) {
        powers[rank] = power;
        const auto add_to = [rank](Ranks& ranks) { ranks = ranks | Ranks::only(rank); };
        if (power != Power::none) add_to(special);
        if (power == Power::reset) add_to(resets);
        if (power == Power::burn) add_to(burners);
        if (power == Power::invisible || power == Power::joker) add_to(see_through);
        wild = resets | burners | see_through;
    }

    // Whether play is close enough to `standard` at two seats for the network to judge it.
    bool is_standard_duel() const {
        const bool usual_powers =
            powers[TWO] == Power::reset && powers[10] == Power::burn && special.size() == 3;
        return seats == 2 && decks == 1 && draw_to == 3 && hand_size == 3 && usual_powers &&
               match_count == MatchCount::off && !descending && !no_special_finish &&
               voluntary_pickup && !top_card_under && !fewest_cards_win_stall;
    }

    Cards deck() const {
        Cards cards = Cards::of(JOKER, jokers ? 2 * decks : 0);
        for (int rank = TWO; rank <= ACE; ++rank) cards += Cards::of(rank, 4 * decks);
        return cards;
    }
};
