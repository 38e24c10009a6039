// The champion: counts cards, guesses the hidden ones, and searches. Start with champion.hpp.
#include <iostream>
#include <optional>
#include <string>

#include "champion.hpp"
#include "protocol.hpp"

int main() {
    std::ios::sync_with_stdio(false);
    Rules rules;
    Reputation reputation;
    std::optional<Champion> champion;  // A new one each round.
    for (std::string line; std::getline(std::cin, line);) {
        const Json message = Json::parse(line);
        const Json& type = message["type"];
        int move = 0;
        if (type.is("hello")) rules = read_rules(message);
        if (type.is("start"))
            champion.emplace(read_view(message, rules), message["seed"].number(), reputation);
        if (type.is("turn")) move = champion->choose(read_turn(message, rules));

        const std::string_view id = message["id"].text;
        if (!id.empty()) std::cout << "{\"id\":" << id << ",\"move\":" << move << '}' << std::endl;
    }
}
