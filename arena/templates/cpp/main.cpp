// A Palace bot. Edit `choose`; protocol.hpp lists all that it can see.
// To build it yourself: c++ -std=c++17 -O2 -o bot main.cpp
#include "protocol.hpp"

// Returns an index into turn.legal. `arena check --log` shows what you write to std::cout.
int choose(const Turn& turn, const Game& game) {
    const int moves = static_cast<int>(turn.legal.size());
    if (turn.phase == "arrange") return moves - 1;  // the highest cards go face up

    // Play every copy of the lowest ordinary rank. Moves come sorted by rank, then by count.
    int best = -1;
    for (int index = 0; index < moves; index++) {
        const Move& move = turn.legal[index];
        const bool special = move.rank == JOKER || game.hello.rules.powers.count(move.rank);
        if (move.action != "play" || special) continue;
        if (best < 0 || move.rank == turn.legal[best].rank) best = index;
    }
    return best < 0 ? 0 : best;
}

int main() { serve(choose); }
