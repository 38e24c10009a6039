// Learns a weights.inc for bots/champion from nothing, by temporal-difference learning.
// It plays against itself, against rank order, and against rank order with some moves changed.
// No two runs give the same numbers, so measure new weights before you keep them.
//
//   g++ -std=c++17 -O3 -march=native -ffast-math -I bots/champion benchmarks/train_champion.cpp -o train
//   ./train 2000000 > weights.inc && mv weights.inc bots/champion/
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

#include "dice.hpp"
#include "habit.hpp"
#include "network.hpp"

constexpr float FIRST_RATE = 0.02f, LAST_RATE = 0.003f;
constexpr float LAMBDA = 0.7f;
// These two make the bot get on with the game: waiting costs a little, and a long lull is bad.
constexpr float DISCOUNT = 0.999f, LULL_VALUE = 0.42f;
constexpr int LONGEST_LULL = 60;
constexpr size_t LESSONS_AT_ONCE = 30000;  // Shuffled, since those of one game are much alike.

Dice dice;

float noise(float size) { return size * (dice.below(2001) - 1000) / 1000; }

// Network's twin in floating point.
class Learner {
public:
    Learner() {
        for (int row = 1; row < Features::ROWS; ++row) randomise(rows[row], 0.1f);
        for (Stage& stage : stages) {
            randomise(stage.direct, 0.2f);
            for (Neuron& neuron : stage.neurons) {
                neuron.output = noise(0.5f);
                randomise(neuron.inputs, 0.2f);
            }
        }
    }

    float chance(const Features& features) {
        layer = {};
        for_each_row(features, [&](const Layer& row) { add(layer, row, 1); });
        for (float& unit : layer) unit = std::max(unit, 0.0f);
        Stage& stage = stages[features.stage];
        float logit = dot(layer, stage.direct);
        for (Neuron& neuron : stage.neurons) {
            neuron.latest = std::max(dot(layer, neuron.inputs) + neuron.bias, 0.0f);
            logit += neuron.latest * neuron.output;
        }
        return 1 / (1 + std::exp(-logit));
    }

    void learn(const Features& features, float target, float rate) {
        const float error = rate * (target - chance(features)), output_error = 0.3f * error;
        Stage& stage = stages[features.stage];
        Layer blame{};
        add(blame, stage.direct, error);
        add(stage.direct, layer, output_error);
        for (Neuron& neuron : stage.neurons) {
            if (neuron.latest == 0) continue;
            const float share = error * neuron.output;
            add(blame, neuron.inputs, share);
            add(neuron.inputs, layer, share);
            neuron.bias += share;
            neuron.output += output_error * neuron.latest;
        }
        for (int unit = 0; unit < Network::WIDTH; ++unit) blame[unit] *= layer[unit] > 0;
        for_each_row(features, [&](Layer& row) { add(row, blame, 1); });
    }

    void print() const {
        std::puts("// Learned weights, in 256ths and in the order of Network::Weights.\n{");
        for (const Layer& row : rows) print(row, ",\n");
        std::puts("},{");
        for (const Stage& stage : stages) {
            std::printf("{");
            print(stage.direct, ",{\n");
            for (const Neuron& neuron : stage.neurons) {
                std::printf("{%ld,%ld,", rounded(neuron.bias), rounded(neuron.output));
                print(neuron.inputs, "},\n");
            }
            std::puts("}},");
        }
        std::puts("}");
    }

private:
    using Layer = std::array<float, Network::WIDTH>;
    struct Neuron {
        float bias = 0.1f, output, latest;
        Layer inputs;
    };
    struct Stage {
        Layer direct;
        Neuron neurons[Network::NEURONS];
    };

    Layer rows[Features::ROWS] = {}, layer;
    Stage stages[Features::STAGES];

    template <class Visit>
    void for_each_row(const Features& features, Visit visit) {
        for (int row : features.measure_rows) visit(rows[row]);
        for (int bag = 0; bag < Features::BAGS; ++bag)
            for (int rank : features.bags[bag].ranks())
                visit(rows[Features::bag_row(bag, rank, features.bags[bag].count(rank))]);
    }

    static void add(Layer& __restrict to, const Layer& __restrict from, float times) {
        for (int unit = 0; unit < Network::WIDTH; ++unit) to[unit] += times * from[unit];
    }
    static float dot(const Layer& a, const Layer& b) {
        float sum = 0;
        for (int unit = 0; unit < Network::WIDTH; ++unit) sum += a[unit] * b[unit];
        return sum;
    }
    static void randomise(Layer& weights, float size) {
        for (float& weight : weights) weight = noise(size);
    }
    static long rounded(float weight) { return std::lround(weight * Network::ONE); }
    static void print(const Layer& weights, const char* ending) {
        for (int unit = 0; unit < Network::WIDTH; ++unit)
            std::printf("%c%ld", unit ? ',' : '{', rounded(weights[unit]));
        std::printf("}%s", ending);
    }
} learner;

struct Lesson {
    Features features;
    float value;
};

struct Choice {
    Move move;
    float best_chance;
    bool explored;
};

Table dealt(const Rules& rules, std::vector<uint8_t>& deck) {
    Table table;
    table.rules = &rules;
    table.stock = rules.deck();
    for (int rank : table.stock.ranks()) deck.insert(deck.end(), table.stock.count(rank), rank);
    int left = deck.size();
    for (int card = 1; card < left; ++card) std::swap(deck[card], deck[dice.below(card + 1)]);
    for (int number : {0, 1}) {
        Seat& seat = table.seats[table.turn = number];
        for (uint8_t& card : seat.face_down) {
            card = deck[--left];
            seat.hand += Cards::of(deck[--left]);
            seat.face_up += Cards::of(deck[--left]);
        }
        seat.face_down_count = 3;
        table.stock -= seat.hand + seat.face_up;
        // Some rows stay as dealt, so that poor ones are learned too.
        table.make(dice.below(5) ? habitual_arrangement(table)
                                 : Move{Action::arrange, seat.face_up});
    }
    table.draw_pile = deck.data();
    table.draw_count = left;
    return table;
}

Table after(Table table, Move move) {
    table.make_before_drawing(move);
    return table;
}

Choice choose(const Table& table, bool predictable, float sloppiness) {
    const Moves moves = table.moves();
    // Weighing a flip against a pickup would take a peek at the card.
    const int count = moves.items[0].action == Action::flip ? 1 : moves.size;
    float chances[Moves::MOST], highest = -1;
    int pick = 0;
    for (int index = 0; index < count; ++index) {
        const Table next = after(table, moves.items[index]);
        const bool won = !next.seats[table.turn].is_in();
        chances[index] = won ? 1 : learner.chance(Features(next, table.turn, predictable));
        const float blurred = chances[index] + noise(sloppiness);
        if (blurred > highest) pick = index;
        highest = std::max(highest, blurred);
    }
    if (dice.below(50) == 0) pick = dice.below(count);
    const float best = *std::max_element(chances, chances + count);
    return {moves.items[pick], best, chances[pick] < best - 0.01f};
}

// One game against itself, against habit, or against habit that strays now and then.
void play(const Rules& rules, std::vector<Lesson>& lessons) {
    const int kind = dice.below(100);
    const bool predictable = kind < 45;
    const int habitual_seat = kind < 70 ? dice.below(2) : -1;
    const int straying = predictable ? 0 : 10 + dice.below(50);

    std::vector<uint8_t> deck;
    Table table = dealt(rules, deck);
    std::vector<std::pair<Features, Choice>> steps[2];
    while (table.seats[0].is_in() && table.seats[1].is_in() && table.quiet < LONGEST_LULL) {
        const int seat = table.turn;
        if (seat == habitual_seat) {
            const bool strays = dice.below(100) < straying;
            table.make(strays ? choose(table, false, 0.03f).move : habitual_move(table));
            continue;
        }
        const Choice choice = choose(table, predictable, table.quiet > 16 ? 0.015f : 0.005f);
        const Table next = after(table, choice.move);
        if (next.seats[seat].is_in()) steps[seat].push_back({{next, seat, predictable}, choice});
        table.make(choice.move);
    }
    for (int seat : {0, 1}) {
        float value = table.quiet < LONGEST_LULL ? !table.seats[seat].is_in() : LULL_VALUE;
        for (auto step = steps[seat].rbegin(); step != steps[seat].rend(); ++step) {
            const auto& [features, choice] = *step;
            lessons.push_back({features, value});
            value =
                choice.best_chance + (choice.explored ? 0 : LAMBDA) * (value - choice.best_chance);
            value = 0.5f + DISCOUNT * (value - 0.5f);
        }
    }
}

int main(int count, char** arguments) {
    const long games = count == 2 ? std::atol(arguments[1]) : 0;
    if (games <= 0) {
        std::fputs("Usage: train GAMES > weights.inc\n", stderr);
        return 2;
    }
    Rules rules;
    rules.give_power(TWO, Power::reset);
    rules.give_power(10, Power::burn);
    rules.give_power(JOKER, Power::joker);

    std::vector<Lesson> lessons;
    for (long game = 0; game < games; ++game) {
        play(rules, lessons);
        if (lessons.size() < LESSONS_AT_ONCE) continue;
        const float rate = FIRST_RATE * std::pow(LAST_RATE / FIRST_RATE, float(game) / games);
        for (; !lessons.empty(); lessons.pop_back()) {
            std::swap(lessons[dice.below(lessons.size())], lessons.back());
            learner.learn(lessons.back().features, lessons.back().value, rate);
        }
    }
    learner.print();
}
