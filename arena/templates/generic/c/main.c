// A bot that plays at random. Edit `choose`; protocol.h lists all that it can see.
// To build it yourself: cc -O2 -o bot *.c
#include <stdio.h>

#include "protocol.h"

// Returns an index into turn->legal, never the move itself. Read JSON as in
// json_int(json_at(json_get(turn->view, "heaps"), 0)).
// Write your log with fprintf(stderr, ...), never printf. `arena check --log` shows it.
static int choose(const Turn *turn, const Game *game) {
    (void)game;
    return rand() % json_length(turn->legal);
}

int main(void) { serve(choose); }
