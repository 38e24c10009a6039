// Reads the referee's messages and answers them. No need to edit this.
#define _POSIX_C_SOURCE 200809L  // for getline and strdup

#include "protocol.h"

#include <stdio.h>

void serve(int (*choose)(const Turn *turn, const Game *game)) {
    static char *line, *hello, *end;
    size_t capacity = 0;
    while (getline(&line, &capacity, stdin) > 0) {
        Json type = json_get(line, "type");
        char move[32] = "";
        if (json_is(type, "hello")) {
            hello = strdup(line);
        } else if (json_is(type, "start")) {
            srand((unsigned)json_int(json_get(line, "seed")));
        } else if (json_is(type, "turn")) {
            int seat = json_int(json_get(line, "seat"));
            Turn turn = {seat, json_get(line, "view"), json_get(line, "legal")};
            snprintf(move, sizeof move, ",\"move\":%d", choose(&turn, &(Game){hello, end}));
        } else if (json_is(type, "end")) {
            free(end);
            end = strdup(line);
        }
        Json id = json_get(line, "id");
        if (id) printf("{\"id\":%d%s}\n", json_int(id), move);
        fflush(stdout);
    }
}
