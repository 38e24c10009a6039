// Reads the referee's messages and answers them. No need to edit this.
#define _POSIX_C_SOURCE 200809L  // for getline

#include "protocol.h"

#include <stdio.h>

#include "json.h"

// Each copies the member `name` of the object `json` into the field `name` of `out`.
#define INT(name) out.name = json_int(json_get(json, #name))
#define BOOL(name) out.name = json_bool(json_get(json, #name))
#define WORD(name) json_text(json_get(json, #name), out.name, sizeof(Word))
#define LIST(name) out.name = parse_list(json_get(json, #name))

static void *resize(void *items, int count, size_t size) {
    items = realloc(items, (size_t)(count + 1) * size);
    if (!items) abort();
    return items;
}

static List parse_list(Json json) {
    List out = {0};
    for (Json item = json_first(json, '['); item && out.count < MAX_CARDS; item = json_next(item)) {
        out.at[out.count++] = json_int(item);
    }
    return out;
}

static Rules parse_rules(Json json) {
    Rules out = {0};
    INT(decks), INT(hand_size), INT(draw_to), INT(lose_at), INT(stall_limit);
    BOOL(jokers), BOOL(four_through_invisible), BOOL(burn_obeys_max), BOOL(voluntary_pickup);
    BOOL(descending), BOOL(top_card_after_burn), BOOL(play_again), BOOL(jump_in);
    BOOL(no_special_finish), BOOL(castle_order), BOOL(teams);
    WORD(setup), WORD(match_count), WORD(four_burns), WORD(top_card), WORD(stall_result);
    for (int rank = 2; rank <= JOKER; rank++) {
        Word key;
        snprintf(key, sizeof key, "%d", rank);
        json_text(json_get(json_get(json, "powers"), key), out.powers[rank], sizeof(Word));
    }
    return out;
}

static void parse_players(Json array, Player *players) {
    Json json = json_first(array, '[');
    for (int seat = 0; json && seat < MAX_SEATS; seat++, json = json_next(json)) {
        Player out;
        INT(hand_count), LIST(face_up), INT(face_down_count);
        players[seat] = out;
    }
}

static Need parse_need(Json json) {
    Need out;
    INT(min), INT(max), INT(count);
    return out;
}

static Move *parse_moves(Json array, int *count) {
    Move *moves = resize(NULL, json_length(array), sizeof(Move));
    for (Json json = json_first(array, '['); json; json = json_next(json)) {
        Move out;
        WORD(action), INT(rank), INT(count), INT(index), LIST(face_up);
        moves[(*count)++] = out;
    }
    return moves;
}

// Adds to the `*count` events that are already there.
static Event *parse_events(Json array, Event *events, int *count) {
    events = resize(events, *count + json_length(array), sizeof(Event));
    for (Json json = json_first(array, '['); json; json = json_next(json)) {
        Event out;
        WORD(action), INT(rank), INT(count), WORD(from), BOOL(fits), LIST(cards), LIST(face_up);
        out.seat = json_get(json, "seat") ? json_int(json_get(json, "seat")) : -1;
        events[(*count)++] = out;
    }
    return events;
}

static Hello parse_hello(Json json) {
    Hello out;
    INT(protocol), INT(seats);
    out.rules = parse_rules(json_get(json, "rules"));
    out.move_time = json_double(json_get(json, "move_time"));
    out.game_time = json_double(json_get(json, "game_time"));
    return out;
}

static Start parse_start(Json json) {
    Start out = {0};
    INT(seat), INT(seed), INT(round), LIST(scores), INT(first), LIST(hand);
    parse_players(json_get(json, "players"), out.players);
    return out;
}

static Turn parse_turn(Json json, Game *game) {
    Turn out = {0};
    WORD(phase), INT(seat), LIST(hand), LIST(pile);
    INT(draw_count), INT(direction), BOOL(descending), INT(quiet);
    parse_players(json_get(json, "players"), out.players);
    out.need = parse_need(json_get(json, "need"));
    out.legal = parse_moves(json_get(json, "legal"), &out.legal_count);
    int earlier = game->history_count;
    game->history = parse_events(json_get(json, "events"), game->history, &game->history_count);
    out.events = game->history + earlier;
    out.event_count = game->history_count - earlier;
    return out;
}

static End parse_end(Json json) {
    End out = {0};
    LIST(places), BOOL(stalled), LIST(scores), BOOL(last);
    out.events = parse_events(json_get(json, "events"), NULL, &out.event_count);
    return out;
}

void serve(int (*choose)(const Turn *turn, const Game *game)) {
    static Game game;
    char *line = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, stdin) > 0) {
        Json message = json_skip_space(line);
        Json type = json_get(message, "type"), id = json_get(message, "id");
        int move = 0;
        if (json_is(type, "hello")) {
            game.hello = parse_hello(message);
        } else if (json_is(type, "start")) {
            game.start = parse_start(message);
            game.history_count = 0;
        } else if (json_is(type, "turn")) {
            Turn turn = parse_turn(message, &game);
            move = choose(&turn, &game);
            free(turn.legal);
        } else if (json_is(type, "end")) {
            free(game.end.events);
            game.end = parse_end(message);
        }
        if (!id) continue;
        printf("{\"id\":%d", json_int(id));
        if (json_is(type, "turn")) printf(",\"move\":%d", move);
        puts("}");
        fflush(stdout);
    }
    free(line);
}
