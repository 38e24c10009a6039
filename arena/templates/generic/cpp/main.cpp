// A bot that plays at random. Edit `choose`; protocol.hpp lists all that it can see.
// To build it yourself: c++ -std=c++17 -O2 -o bot main.cpp
#include "protocol.hpp"

// Returns an index into turn.legal, never the move itself. Read JSON as in
// turn.view["heaps"][0].integer(). `arena check --log` shows what you write to std::cout.
int choose(const Turn& turn, Game& game) {
    return static_cast<int>(game.rng() % turn.legal.size());
}

int main() { serve(choose); }
