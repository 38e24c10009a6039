// Sets of ranks and bags of cards, each packed into one word so that a table copies cheaply.
#pragma once
#include <cstdint>

constexpr int TWO = 2, QUEEN = 12, ACE = 14, JOKER = 15, RANK_LIMIT = 16;

// Rank r is bit 4r, which lines it up with the counts in Cards. Iterates from the lowest rank.
struct Ranks {
    static constexpr uint64_t ALL = 0x1111111111111111;
    uint64_t bits = 0;

    static Ranks only(int rank) { return {uint64_t{1} << 4 * rank}; }
    static Ranks between(int min, int max) { return {ALL << 4 * min & ALL >> 4 * (JOKER - max)}; }

    bool empty() const { return bits == 0; }
    bool has(int rank) const { return bits >> 4 * rank & 1; }
    int size() const { return bits * ALL >> 60; }
    int lowest() const { return __builtin_ctzll(bits) / 4; }
    int highest() const { return (63 - __builtin_clzll(bits)) / 4; }
    Ranks operator|(Ranks other) const { return {bits | other.bits}; }
    Ranks operator&(Ranks other) const { return {bits & other.bits}; }
    Ranks operator-(Ranks other) const { return {bits & ~other.bits}; }

    Ranks begin() const { return *this; }
    Ranks end() const { return {}; }
    int operator*() const { return lowest(); }
    void operator++() { bits &= bits - 1; }
    bool operator!=(Ranks other) const { return bits != other.bits; }
};

// Four bits count each rank: two decks hold at most eight alike.
struct Cards {
    uint64_t bits = 0;

    static Cards of(int rank, int count = 1) { return {uint64_t(count) << 4 * rank}; }

    bool empty() const { return bits == 0; }
    int count(int rank) const { return bits >> 4 * rank & 15; }
    int size() const {
        constexpr uint64_t BYTES = 0x0101010101010101, LOW_HALVES = 15 * BYTES;
        return ((bits & LOW_HALVES) + (bits >> 4 & LOW_HALVES)) * BYTES >> 56;
    }
    Ranks ranks() const { return ranks_with(1); }
    // The addition carries into a rank's top bit just when there are enough copies.
    Ranks ranks_with(int copies) const {
        return {(bits + (8 - copies) * Ranks::ALL) >> 3 & Ranks::ALL};
    }
    Cards among(Ranks wanted) const { return {bits & wanted.bits * 15}; }

    Cards operator+(Cards other) const { return {bits + other.bits}; }
    Cards operator-(Cards part) const { return {bits - part.bits}; }
    void operator+=(Cards other) { bits += other.bits; }
    void operator-=(Cards part) { bits -= part.bits; }
    // Like subtraction, but `others` need not be part of these cards.
    Cards without(Cards others) const {
        Cards rest = *this;
        for (int rank : others.ranks()) rest.remove_up_to(rank, others.count(rank));
        return rest;
    }
    void remove_up_to(int rank, int copies) {
        *this -= of(rank, copies < count(rank) ? copies : count(rank));
    }
};
