// A small neural network that estimates a seat's chance to win a standard two-seat round.
// It works in integers, so that every machine gets the same answer.
#pragma once
#include "features.hpp"

class Network {
public:
    static constexpr int WIDTH = 64, NEURONS = 16;
    static constexpr int ONE = 256;  // A weight of 1.

    struct Neuron {
        int16_t bias, output, inputs[WIDTH];
    };
    struct Stage {
        int16_t direct[WIDTH];  // From the first layer straight to the output.
        Neuron neurons[NEURONS];
    };
    struct Weights {
        int16_t rows[Features::ROWS][WIDTH];
        Stage stages[Features::STAGES];
    };

    // Judges the table for the seat that has just moved and has yet to draw.
    float chance(const Table& table, int viewer, bool predictable) {
        const Features features(table, viewer, predictable);
        Layer layer = sum_of_bags(features, recent[viewer]);
        for (int row : features.measure_rows) add_row(layer, WEIGHTS.rows[row]);
        for (int16_t& unit : layer) unit = std::max<int16_t>(unit, 0);

        const Stage& stage = WEIGHTS.stages[features.stage];
        int logit = dot(layer, stage.direct);
        for (const Neuron& neuron : stage.neurons)
            logit += std::max(dot(layer, neuron.inputs) / ONE + neuron.bias, 0) * neuron.output;
        return logistic(float(logit) / (ONE * ONE));
    }

private:
    using Layer = std::array<int16_t, WIDTH>;
    struct Recent {
        std::array<Cards, Features::BAGS> bags{};
        Layer sum{};
    };

    static const Weights WEIGHTS;
    std::array<Recent, 2> recent;

    // Tables that are judged one after another differ in few cards, so only those are added anew.
    static Layer sum_of_bags(const Features& features, Recent& last) {
        Layer sum = last.sum;
        for (int bag = 0; bag < Features::BAGS; ++bag) {
            const Cards before = last.bags[bag], now = features.bags[bag];
            for (int rank : Cards{before.bits ^ now.bits}.ranks()) {
                const int16_t* gone =
                    WEIGHTS.rows[Features::bag_row(bag, rank, before.count(rank))];
                const int16_t* come = WEIGHTS.rows[Features::bag_row(bag, rank, now.count(rank))];
#pragma GCC unroll 8
                for (int unit = 0; unit < WIDTH; ++unit) sum[unit] += come[unit] - gone[unit];
            }
        }
        last = {features.bags, sum};
        return sum;
    }

    static void add_row(Layer& layer, const int16_t* row) {
#pragma GCC unroll 8
        for (int unit = 0; unit < WIDTH; ++unit) layer[unit] += row[unit];
    }

    static int dot(const Layer& layer, const int16_t* weights) {
        int sum = 0;
#pragma GCC unroll 8
        for (int unit = 0; unit < WIDTH; ++unit) sum += layer[unit] * weights[unit];
        return sum;
    }

    // (1 + x/256)^256 stands in for exp(x), whose last digit depends on the maths library.
    static float logistic(float logit) {
        float odds = 1 + std::clamp(logit, -12.0f, 12.0f) / 256;
        for (int squarings = 0; squarings < 8; ++squarings) odds *= odds;
        return odds / (1 + odds);
    }
};

inline const Network::Weights Network::WEIGHTS = {
#include "weights.inc"
};
