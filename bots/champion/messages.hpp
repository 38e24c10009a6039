// What the referee tells the bot, as plain data.
#pragma once
#include <vector>

#include "table.hpp"

enum class Phase { arrange, play, wait, again, jump, unknown };

struct Event {
    enum Kind { arrange, play_from_hand, play_from_table, pickup, burn, unimportant };
    Kind kind;
    int seat;
    Cards cards;  // Those laid face up, played, picked up or burned.
};

// The table as one seat sees it: no face-down card, no draw pile and no other hand is filled in.
struct View {
    Table table;
    std::array<int, MAX_SEATS> hand_counts{};
};

struct Turn {
    Phase phase;
    View view;
    std::vector<Move> legal;
    std::vector<Event> events;
};
