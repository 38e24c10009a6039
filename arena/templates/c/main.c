// A Palace bot. Edit `choose`; protocol.h lists all that it can see.
// To build it yourself: cc -O2 -o bot *.c
#include <stdio.h>
#include <string.h>

#include "protocol.h"

// Returns an index into turn->legal. Write your log with fprintf(stderr, ...), never printf.
// `arena check --log` shows it.
static int choose(const Turn *turn, const Game *game) {
    if (strcmp(turn->phase, "arrange") == 0) {
        return turn->legal_count - 1;  // the highest cards go face up
    }

    // Play every copy of the lowest ordinary rank. Moves come sorted by rank, then by count.
    int best = -1;
    for (int index = 0; index < turn->legal_count; index++) {
        const Move *move = &turn->legal[index];
        if (strcmp(move->action, "play") != 0) continue;
        if (move->rank == JOKER || game->hello.rules.powers[move->rank][0]) continue;
        if (best < 0 || move->rank == turn->legal[best].rank) best = index;
    }
    return best < 0 ? 0 : best;
}

int main(void) {
    serve(choose);
    return 0;
}
