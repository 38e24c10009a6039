// Turns the referee's JSON into the bot's own types.
#pragma once
#include "json.hpp"
#include "messages.hpp"

// Finds an enum value by its name. A name that is not listed gives `otherwise`.
template <class Enum>
Enum read_enum(const Json& json, std::initializer_list<std::string_view> names, Enum otherwise) {
    const auto found = std::find(names.begin(), names.end(), json.text);
    return found == names.end() ? otherwise : Enum(found - names.begin());
}

inline Cards read_cards(const Json& ranks) {
    Cards cards;
    for (const Json& rank : ranks.items) cards += Cards::of(rank.number());
    return cards;
}

inline Cards read_play(const Json& play) {
    return Cards::of(play["rank"].number(), play["count"].number());
}

inline Rules read_rules(const Json& hello) {
    const Json& json = hello["rules"];
    Rules rules;
    rules.seats = hello["seats"].number();
    rules.sides = json["teams"].is_true() ? rules.seats / 2 : rules.seats;
    rules.decks = json["decks"].number();
    rules.draw_to = json["draw_to"].number();
    rules.hand_size = json["hand_size"].number();
    rules.stall_limit = json["stall_limit"].number();
    rules.match_count = read_enum(json["match_count"], {"off", "all", "plain"}, MatchCount::off);
    rules.jokers = json["jokers"].is_true();
    rules.four_in_one_play = json["four_burns"].is("played");
    rules.four_through_invisible = json["four_through_invisible"].is_true();
    rules.burn_obeys_max = json["burn_obeys_max"].is_true();
    rules.voluntary_pickup = json["voluntary_pickup"].is_true();
    rules.descending = json["descending"].is_true();
    rules.top_card_after_burn = json["top_card_after_burn"].is_true();
    rules.top_card_under = json["top_card"].is("under");
    rules.no_special_finish = json["no_special_finish"].is_true();
    rules.may_arrange = !json["setup"].is("none");
    rules.fewest_cards_win_stall = json["stall_result"].is("fewest_cards");
    rules.give_power(JOKER, Power::joker);
    for (const Json& power : json["powers"].items) {
        const std::initializer_list<std::string_view> names = {
            "none", "reset", "burn",   "invisible", "joker", "reverse",
            "skip", "wait",  "invert", "lower",     "under"};
        rules.give_power(Json::to_number(power.key), read_enum(power, names, Power::none));
    }
    return rules;
}

// Reads a `start` or a `turn` message.
inline View read_view(const Json& message, const Rules& rules) {
    View view;
    Table& table = view.table;
    table.rules = &rules;
    table.turn = message["seat"].number();
    table.first = message["first"].number();
    table.seats[table.turn].hand = read_cards(message["hand"]);
    for (int seat = 0; seat < rules.seats; ++seat) {
        const Json& player = message["players"].items[seat];
        view.hand_counts[seat] = player["hand_count"].number();
        table.seats[seat].face_up = read_cards(player["face_up"]);
        table.seats[seat].face_down_count = player["face_down_count"].number();
    }
    for (const Json& rank : message["pile"].items) table.pile.add(rank.number(), 1, rules);
    table.need.min = message["need"]["min"].number();
    table.need.max = message["need"]["max"].number();
    table.need.count = message["need"]["count"].number();
    table.draw_count = message["draw_count"].number();
    table.direction = message["direction"].number();
    table.quiet = message["quiet"].number();
    table.descending = message["descending"].is_true();
    table.waiting = message["phase"].is("wait");
    return view;
}

inline Move read_move(const Json& json) {
    const Action action =
        read_enum(json["action"], {"play", "flip", "pickup", "pass", "arrange"}, Action::pass);
    return {action, action == Action::play ? read_play(json) : read_cards(json["face_up"])};
}

inline Event read_event(const Json& json) {
    const Json& action = json["action"];
    const int seat = json["seat"].number();
    if (action.is("arrange")) return {Event::arrange, seat, read_cards(json["face_up"])};
    if (action.is("pickup")) return {Event::pickup, seat, read_cards(json["cards"])};
    if (action.is("burn")) return {Event::burn, seat, read_cards(json["cards"])};
    if (action.is("flip")) return {Event::play_from_table, seat, Cards::of(json["rank"].number())};
    if (!action.is("play")) return {Event::unimportant, seat, {}};
    const bool from_hand = json["from"].is("hand");
    return {from_hand ? Event::play_from_hand : Event::play_from_table, seat, read_play(json)};
}

inline Turn read_turn(const Json& message, const Rules& rules) {
    Turn turn;
    turn.phase =
        read_enum(message["phase"], {"arrange", "play", "wait", "again", "jump"}, Phase::unknown);
    turn.view = read_view(message, rules);
    for (const Json& move : message["legal"].items) turn.legal.push_back(read_move(move));
    for (const Json& event : message["events"].items) turn.events.push_back(read_event(event));
    return turn;
}
