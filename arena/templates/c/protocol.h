// The referee's messages as plain data. No need to edit this.
// A card is its rank: 2 to 10, jack 11, queen 12, king 13, ace 14, joker 15.
#ifndef PROTOCOL_H
#define PROTOCOL_H

#include <stdbool.h>

enum { JOKER = 15, MAX_SEATS = 6, MAX_CARDS = 108 };

typedef char Word[24];

typedef struct {
    int count;
    int at[MAX_CARDS];
} List;

typedef struct {
    int decks, hand_size, draw_to, lose_at, stall_limit;
    bool jokers, four_through_invisible, burn_obeys_max, voluntary_pickup, descending;
    bool top_card_after_burn, play_again, jump_in, no_special_finish, castle_order, teams;
    Word setup, match_count, four_burns, top_card, stall_result;
    Word powers[JOKER + 1];  // by rank: "reset", "burn" and so on, or "" for none
} Rules;

typedef struct {
    int hand_count;
    List face_up;
    int face_down_count;
} Player;

// What the pile asks for: at least `count` cards of a rank from `min` to `max`.
typedef struct {
    int min, max, count;
} Need;

typedef struct {
    Word action;      // play, pickup, pass, flip or arrange
    int rank, count;  // play
    int index;        // flip
    List face_up;     // arrange
} Move;

typedef struct {
    Word action;   // arrange, play, flip, pickup, pass, draw, out, burn, top_card or forfeit
    int seat;      // -1 for top_card
    int rank;      // play, flip, top_card
    int count;     // play, draw
    Word from;     // play: hand or face_up
    bool fits;     // flip
    List cards;    // pickup, burn
    List face_up;  // arrange
} Event;

typedef struct {
    int protocol;
    int seats;
    Rules rules;
    double move_time;  // seconds
    double game_time;  // seconds for all your moves in a round, or 0 for no limit
} Hello;

typedef struct {
    int seat;
    int seed;  // for your own dice, so that games repeat
    int round;
    List scores;
    int first;
    List hand;
    Player players[MAX_SEATS];
} Start;

// Its pointers last until `choose` returns.
typedef struct {
    Word phase;  // arrange, play, wait, again or jump
    int seat;
    List hand;
    Player players[MAX_SEATS];  // by seat
    List pile;                  // bottom first
    Need need;
    int draw_count;
    int direction;
    bool descending;
    int quiet;  // the round stalls when this reaches rules.stall_limit
    Move *legal;
    int legal_count;
    Event *events;  // since your last message
    int event_count;
} Turn;

typedef struct {
    List places;
    bool stalled;
    List scores;
    bool last;
    Event *events;
    int event_count;
} End;

// What was said before this turn.
typedef struct {
    Hello hello;
    Start start;     // of this round
    Event *history;  // of this round, this turn's events too
    int history_count;
    End end;  // of the round before; all zero in the first
} Game;

// Answers the referee until its input ends.
void serve(int (*choose)(const Turn *turn, const Game *game));

#endif
