// The referee's messages, and the loop that answers them. No need to edit this.
#pragma once

#include <iostream>
#include <random>

#include "json.hpp"

// Each Json lasts until `choose` returns.
struct Turn {
    int seat;
    Json view;  // all that this seat may know
    std::vector<Json> legal;
};

struct Game {
    Json hello;        // has game, seats, rules and move_time
    Json end;          // of the game before, if there was one; has places
    std::mt19937 rng;  // seeded at each start, so that games repeat
};

inline void serve(int (*choose)(const Turn&, Game&)) {
    std::ios::sync_with_stdio(false);
    std::ostream answers(std::cout.rdbuf(std::cerr.rdbuf()));  // std::cout now goes to the log
    Game game;
    for (std::string line, hello, end; std::getline(std::cin, line);) {
        const Json message(line);
        const std::string type = message["type"].text();
        std::string answer = "{\"id\":" + std::to_string(message["id"].integer());
        if (type == "hello") game.hello = Json(hello = line);
        if (type == "start") game.rng.seed(message["seed"].integer());
        if (type == "end") game.end = Json(end = line);
        if (type == "turn") {
            Turn turn{message["seat"].integer(), message["view"], message["legal"].list<Json>()};
            answer += ",\"move\":" + std::to_string(choose(turn, game));
        }
        if (message["id"].exists()) answers << answer << "}" << std::endl;
    }
}
