// Flat Monte Carlo: the yardstick for bots/champion, with which it shares no code.
//
// It remembers what the opponent picked up, plays each legal move out by rank order on the same 200
// guessed deals, and keeps rank order's move unless another wins 2 points more. It knows only the
// standard rules at two seats, and refuses other seats, decks, set-ups and powers.
#include <algorithm>
#include <array>
#include <cstdlib>
#include <iostream>
#include <random>
#include <string>
#include <string_view>
#include <vector>

constexpr int DEALS = 200, STALL_LIMIT = 200;
constexpr double MARGIN = 0.02;
constexpr int RESET = 2, BURN = 10, QUEEN = 12, JOKER = 15;
constexpr int WILD = 1 << RESET | 1 << BURN | 1 << JOKER;
constexpr int BEST_FIRST[] = {BURN, RESET, JOKER, 14, 13, 12, 11, 9, 8, 7, 6, 5, 4, 3};

using Text = std::string_view;
using List = std::vector<int>;

struct Bag {
    std::array<signed char, 16> copies{};
    int size = 0;
    int present = 0;  // A bit for each rank.

    void add(int rank, int count = 1) {
        copies[rank] += count;
        size += count;
        present = copies[rank] ? present | 1 << rank : present & ~(1 << rank);
    }
    void add(const Bag& other) {
        for (int rank = 0; rank < 16; ++rank) copies[rank] += other.copies[rank];
        size += other.size;
        present |= other.present;
    }
    void remove(const Bag& other) {
        for (int rank = RESET; rank <= JOKER; ++rank)
            add(rank, -std::min(copies[rank], other.copies[rank]));
    }
};

struct Move {
    enum { play, flip, pickup, arrange } action;
    int rank = 0, count = 0;
    Bag face_up = {};

    bool operator==(const Move& other) const {
        return action == other.action && rank == other.rank && count == other.count &&
               face_up.copies == other.face_up.copies;
    }
};

struct Round {
    Bag hand[2], face_up[2], pile;
    int face_down[2] = {};
    const int* deck = nullptr;  // Three places for each seat's face-down cards, then the draw pile.
    int draw_count = 0, top = 0, run = 0, need = RESET, quiet = 0, seat = 0;

    Bag& reach() { return hand[seat].size ? hand[seat] : face_up[seat]; }
    bool is_out(int who) const { return !face_down[who] && !hand[who].size; }

    void stack(int rank, int count) {
        pile.add(rank, count);
        run = rank == top ? run + count : count;
        top = rank;
    }

    void clear_pile() {
        pile = {};
        top = run = 0;
        need = RESET;
    }

    void make(const Move& move) {
        if (move.action == Move::arrange) {
            hand[seat].add(face_up[seat]);
            hand[seat].remove(face_up[seat] = move.face_up);
            return;
        }
        bool fits = move.action == Move::play;
        if (move.action == Move::flip) {
            const int card = deck[3 * seat + --face_down[seat]];
            fits = card >= need || WILD >> card & 1;
            stack(card, 1);
            quiet = 0;
        } else if (fits) {
            if (!hand[seat].size) quiet = 0;
            reach().add(move.rank, -move.count);
            stack(move.rank, move.count);
            for (; draw_count && hand[seat].size < 3; quiet = 0)
                hand[seat].add(deck[5 + draw_count--]);
        }

        if (fits && (top == BURN || run >= 4)) {
            clear_pile();
            quiet = 1;
            return;
        }
        if (!fits) {
            hand[seat].add(pile);
            clear_pile();
        } else if (top != JOKER) {
            need = top;
        }
        seat = 1 - seat;
        ++quiet;
    }

    Move arrangement_by_rank_order() const {
        Move move{Move::arrange};
        for (int rank : BEST_FIRST) {
            const int held = hand[seat].copies[rank] + face_up[seat].copies[rank];
            move.face_up.add(rank, std::min(held, 3 - move.face_up.size));
        }
        return move;
    }

    Move move_by_rank_order() {
        const Bag& cards = reach();
        if (!cards.size) return {Move::flip};
        if (const int ordinary = (cards.present & ~WILD) >> need) {
            const int rank = need + __builtin_ctz(ordinary), all = cards.copies[rank];
            const bool completes_four = all + (rank == top ? run : 0) >= 4;
            return {Move::play, rank, rank >= QUEEN && draw_count && !completes_four ? 1 : all};
        }
        for (int rank : {JOKER, RESET, BURN})
            if (cards.copies[rank]) return {Move::play, rank, 1};
        return {Move::pickup};
    }

    double play_out(const Move& first) {
        const int me = seat;
        make(first);
        if (first.action == Move::arrange) seat = 0;
        while (!is_out(0) && !is_out(1)) {
            if (quiet > STALL_LIMIT) return 0.5;
            make(move_by_rank_order());
        }
        return is_out(me);
    }
};

// The referee's JSON is compact and regular, so a field can be found by its name.
Text field(Text json, const std::string& key) {
    const size_t at = json.find('"' + key + "\":");
    return at == Text::npos ? "" : json.substr(at + key.size() + 3);
}

bool has(Text json, Text part) { return json.find(part) != Text::npos; }

int number(Text json, const std::string& key) { return std::atoi(field(json, key).data()); }

List numbers(Text json, const std::string& key) {
    List list;
    const Text array = field(json, key);
    for (size_t at = 1; at < array.size() && array[at - 1] != ']' && array[at] != ']';) {
        list.push_back(std::atoi(&array[at]));
        at = array.find_first_of(",]", at) + 1;
    }
    return list;
}

Bag bag(Text json, const std::string& key) {
    Bag cards;
    for (int rank : numbers(json, key)) cards.add(rank);
    return cards;
}

std::vector<Text> objects(Text json, const std::string& key) {
    std::vector<Text> found;
    for (Text rest = field(json, key); rest[0] != ']' && rest[1] == '{';) {
        const size_t end = rest.find('}');
        found.push_back(rest.substr(1, end));
        rest.remove_prefix(end + 1);
    }
    return found;
}

class FlatMonteCarlo {
public:
    void start(Text message) {
        dice.seed(number(message, "seed"));
        rival = 1 - number(message, "seat");
        burned = picked_up = {};
    }

    int choose(Text turn) {
        for (Text event : objects(turn, "events")) watch(event);
        Round seen = read_round(turn);
        const int rival_hand = number(objects(turn, "players")[rival], "hand_count");
        const std::vector<Move> legal = read_moves(turn);
        const bool arranging = legal[0].action == Move::arrange;

        List deck = unseen_cards(seen);
        const int hidden = rival_hand - picked_up.size;
        std::vector<double> wins(legal.size());
        for (int deal = 0; deal < DEALS; ++deal) {
            for (size_t card = 1; card < deck.size(); ++card)
                std::swap(deck[card], deck[dice() % (card + 1)]);
            Round guess = seen;
            const int* next = deck.data();
            for (int card = 0; card < hidden; ++card) guess.hand[rival].add(*next++);
            std::array<int, 54> below;
            for (int seat : {0, 1})
                for (int card = 0; card < seen.face_down[seat]; ++card)
                    below[3 * seat + card] = *next++;
            std::copy_n(next, seen.draw_count, &below[6]);
            guess.deck = below.data();
            if (arranging) {
                guess.seat = rival;
                guess.make(guess.arrangement_by_rank_order());
                guess.seat = seen.seat;
            }
            for (size_t move = 0; move < legal.size(); ++move)
                wins[move] += Round(guess).play_out(legal[move]);
        }

        const Move habit = arranging ? seen.arrangement_by_rank_order() : seen.move_by_rank_order();
        const int usual = std::find(legal.begin(), legal.end(), habit) - legal.begin();
        const int best = std::max_element(wins.begin(), wins.end()) - wins.begin();
        return wins[best] >= wins[usual] + MARGIN * DEALS ? best : usual;
    }

private:
    std::mt19937 dice;
    int rival = 1;
    Bag burned, picked_up;

    void watch(Text event) {
        if (has(event, "burn")) burned.add(bag(event, "cards"));
        if (number(event, "seat") != rival) return;
        if (has(event, "pickup")) picked_up.add(bag(event, "cards"));
        if (has(event, "hand")) {
            Bag played;
            played.add(number(event, "rank"), number(event, "count"));
            picked_up.remove(played);
        }
    }

    Round read_round(Text turn) const {
        Round round;
        round.seat = 1 - rival;
        round.hand[round.seat] = bag(turn, "hand");
        round.hand[rival] = picked_up;
        const std::vector<Text> players = objects(turn, "players");
        for (int seat : {0, 1}) {
            round.face_up[seat] = bag(players[seat], "face_up");
            round.face_down[seat] = number(players[seat], "face_down_count");
        }
        for (int rank : numbers(turn, "pile")) round.stack(rank, 1);
        round.need = number(turn, "min");
        round.draw_count = number(turn, "draw_count");
        round.quiet = number(turn, "quiet");
        return round;
    }

    static std::vector<Move> read_moves(Text turn) {
        std::vector<Move> legal;
        for (Text move : objects(turn, "legal")) {
            const auto action = has(move, "play")   ? Move::play
                                : has(move, "flip") ? Move::flip
                                : has(move, "pick") ? Move::pickup
                                                    : Move::arrange;
            legal.push_back(
                {action, number(move, "rank"), number(move, "count"), bag(move, "face_up")});
        }
        return legal;
    }

    List unseen_cards(const Round& seen) const {
        Bag rest;
        for (int rank : BEST_FIRST) rest.add(rank, rank == JOKER ? 2 : 4);
        for (const Bag& cards :
             {burned, seen.pile, seen.hand[0], seen.hand[1], seen.face_up[0], seen.face_up[1]})
            rest.remove(cards);
        List cards;
        for (int rank : BEST_FIRST) cards.insert(cards.end(), rest.copies[rank], rank);
        return cards;
    }
};

bool is_standard(Text hello) {
    for (Text setting :
         {R"("seats":2,)", R"("decks":1,"jokers":true,"hand_size":3,)",
          R"("setup":"swap","match_count":"off",)", R"("powers":{"2":"reset","10":"burn"})"})
        if (!has(hello, setting)) return false;
    return true;
}

int main() {
    std::ios::sync_with_stdio(false);
    FlatMonteCarlo bot;
    for (std::string line; std::getline(std::cin, line);) {
        if (has(line, R"("type":"start")")) bot.start(line);
        if (!has(line, R"("id":)")) continue;
        const bool is_hello = has(line, R"("type":"hello")");
        if (is_hello && !is_standard(line)) {
            std::cerr << "flat_mc plays only the standard rules at two seats\n";
            return 1;
        }
        const int move = is_hello ? 0 : bot.choose(line);
        std::cout << R"({"id":)" << number(line, "id") << R"(,"move":)" << move << "}" << std::endl;
    }
}
