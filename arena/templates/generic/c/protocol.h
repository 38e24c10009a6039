// The referee's messages. No need to edit this. Each Json lasts until `choose` returns.
#pragma once

#include "json.h"

typedef struct {
    int seat;
    Json view;   // all that this seat may know
    Json legal;  // an array of moves
} Turn;

typedef struct {
    Json hello;  // has game, seats, rules and move_time
    Json end;    // of the game before, or NULL; has places
} Game;

// Answers the referee until its input ends. Seeds rand() at each start, so that games repeat.
void serve(int (*choose)(const Turn *turn, const Game *game));
