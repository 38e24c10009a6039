// The referee's messages as plain data, and the loop that answers them. No need to edit this.
// A card is its rank: 2 to 10, jack 11, queen 12, king 13, ace 14, joker 15.
#pragma once

#include <iostream>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "json.hpp"

constexpr int JOKER = 15;

struct Rules {
    int decks, hand_size, draw_to, lose_at, stall_limit;
    bool jokers, four_through_invisible, burn_obeys_max, voluntary_pickup, descending;
    bool top_card_after_burn, play_again, jump_in, no_special_finish, castle_order, teams;
    std::string setup, match_count, four_burns, top_card, stall_result;
    std::map<int, std::string> powers;  // by rank, as in {{2, "reset"}, {10, "burn"}}

    explicit Rules(const Json& json = Json()) {
        decks = json["decks"].integer();
        hand_size = json["hand_size"].integer();
        draw_to = json["draw_to"].integer();
        lose_at = json["lose_at"].integer();
        stall_limit = json["stall_limit"].integer();
        jokers = json["jokers"].boolean();
        four_through_invisible = json["four_through_invisible"].boolean();
        burn_obeys_max = json["burn_obeys_max"].boolean();
        voluntary_pickup = json["voluntary_pickup"].boolean();
        descending = json["descending"].boolean();
        top_card_after_burn = json["top_card_after_burn"].boolean();
        play_again = json["play_again"].boolean();
        jump_in = json["jump_in"].boolean();
        no_special_finish = json["no_special_finish"].boolean();
        castle_order = json["castle_order"].boolean();
        teams = json["teams"].boolean();
        setup = json["setup"].text();
        match_count = json["match_count"].text();
        four_burns = json["four_burns"].text();
        top_card = json["top_card"].text();
        stall_result = json["stall_result"].text();
        for (int rank = 2; rank <= JOKER; rank++) {
            const Json power = json["powers"][std::to_string(rank)];
            if (power.exists()) powers[rank] = power.text();
        }
    }
};

struct Player {
    int hand_count;
    std::vector<int> face_up;
    int face_down_count;

    explicit Player(const Json& json = Json()) {
        hand_count = json["hand_count"].integer();
        face_up = json["face_up"].list<int>();
        face_down_count = json["face_down_count"].integer();
    }
};

// What the pile asks for: at least `count` cards of a rank from `min` to `max`.
struct Need {
    int min, max, count;

    explicit Need(const Json& json = Json()) {
        min = json["min"].integer();
        max = json["max"].integer();
        count = json["count"].integer();
    }
};

struct Move {
    std::string action;        // play, pickup, pass, flip or arrange
    int rank, count;           // play
    int index;                 // flip
    std::vector<int> face_up;  // arrange

    explicit Move(const Json& json = Json()) {
        action = json["action"].text();
        rank = json["rank"].integer();
        count = json["count"].integer();
        index = json["index"].integer();
        face_up = json["face_up"].list<int>();
    }
};

struct Event {
    // arrange, play, flip, pickup, pass, draw, out, burn, top_card or forfeit
    std::string action;
    int seat;                  // -1 for top_card
    int rank;                  // play, flip, top_card
    int count;                 // play, draw
    std::string from;          // play: hand or face_up
    bool fits;                 // flip
    std::vector<int> cards;    // pickup, burn
    std::vector<int> face_up;  // arrange

    explicit Event(const Json& json = Json()) {
        action = json["action"].text();
        seat = json["seat"].exists() ? json["seat"].integer() : -1;
        rank = json["rank"].integer();
        count = json["count"].integer();
        from = json["from"].text();
        fits = json["fits"].boolean();
        cards = json["cards"].list<int>();
        face_up = json["face_up"].list<int>();
    }
};

struct Hello {
    int protocol;
    int seats;
    Rules rules;
    double move_time;  // seconds
    double game_time;  // seconds for all your moves in a round, or 0 for no limit

    explicit Hello(const Json& json = Json()) {
        protocol = json["protocol"].integer();
        seats = json["seats"].integer();
        rules = Rules(json["rules"]);
        move_time = json["move_time"].real();
        game_time = json["game_time"].real();
    }
};

struct Start {
    int seat;
    int seed;  // for your own dice, so that games repeat
    int round;
    std::vector<int> scores;
    int first;
    std::vector<int> hand;
    std::vector<Player> players;

    explicit Start(const Json& json = Json()) {
        seat = json["seat"].integer();
        seed = json["seed"].integer();
        round = json["round"].integer();
        scores = json["scores"].list<int>();
        first = json["first"].integer();
        hand = json["hand"].list<int>();
        players = json["players"].list<Player>();
    }
};

struct Turn {
    std::string phase;  // arrange, play, wait, again or jump
    int seat;
    std::vector<int> hand;
    std::vector<Player> players;  // by seat
    std::vector<int> pile;        // bottom first
    Need need;
    int draw_count;
    int direction;
    bool descending;
    int quiet;  // the round stalls when this reaches rules.stall_limit
    std::vector<Move> legal;
    std::vector<Event> events;  // since your last message

    explicit Turn(const Json& json = Json()) {
        phase = json["phase"].text();
        seat = json["seat"].integer();
        hand = json["hand"].list<int>();
        players = json["players"].list<Player>();
        pile = json["pile"].list<int>();
        need = Need(json["need"]);
        draw_count = json["draw_count"].integer();
        direction = json["direction"].integer();
        descending = json["descending"].boolean();
        quiet = json["quiet"].integer();
        legal = json["legal"].list<Move>();
        events = json["events"].list<Event>();
    }
};

struct End {
    std::vector<int> places;
    bool stalled;
    std::vector<int> scores;
    bool last;
    std::vector<Event> events;

    explicit End(const Json& json = Json()) {
        places = json["places"].list<int>();
        stalled = json["stalled"].boolean();
        scores = json["scores"].list<int>();
        last = json["last"].boolean();
        events = json["events"].list<Event>();
    }
};

// What was said before this turn.
struct Game {
    Hello hello;
    Start start;                 // of this round
    std::vector<Event> history;  // of this round, this turn's events too
    std::optional<End> end;      // of the round before
};

// Answers the referee until its input ends.
inline void serve(int (*choose)(const Turn&, const Game&)) {
    std::ios::sync_with_stdio(false);
    std::ostream answers(std::cout.rdbuf(std::cerr.rdbuf()));  // std::cout now goes to the log
    Game game;
    for (std::string line; std::getline(std::cin, line);) {
        const Json message(line);
        const std::string type = message["type"].text();
        std::string answer = "{\"id\":" + std::to_string(message["id"].integer());
        if (type == "hello") {
            game.hello = Hello(message);
        } else if (type == "start") {
            game.start = Start(message);
            game.history.clear();
        } else if (type == "turn") {
            const Turn turn(message);
            game.history.insert(game.history.end(), turn.events.begin(), turn.events.end());
            answer += ",\"move\":" + std::to_string(choose(turn, game));
        } else if (type == "end") {
            game.end = End(message);
        }
        if (message["id"].exists()) answers << answer << "}" << std::endl;
    }
}
