// Seeded random numbers (SplitMix64) that, unlike <random>'s, are the same with every compiler.
#pragma once
#include <cstdint>

inline uint64_t scramble(uint64_t word) {
    word = (word ^ word >> 30) * 0xbf58476d1ce4e5b9;
    word = (word ^ word >> 27) * 0x94d049bb133111eb;
    return word ^ word >> 31;
}

class Dice {
public:
    explicit Dice(uint64_t seed = 0) : state(scramble(seed)) {}

    int below(int limit) { return (scramble(state += 0x9e3779b97f4a7c15) >> 32) * limit >> 32; }

private:
    uint64_t state;
};
