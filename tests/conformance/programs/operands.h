// The operands of a sweep, as bits. Only integers and exact steps make them, so that every host
// compiler gives the same. The samples come in three runs: every pair of a few hard values in the
// first two operands, then a longer list of boundaries, then seeded values.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

typedef unsigned long long Word;

struct Format {
    char letter;
    int width, fraction; // an integer has no fraction

    Word sign() const { return 1ull << (width - 1); }
    Word mask() const { return 2 * sign() - 1; }
    Word normal() const { return 1ull << fraction; }
    Word infinity() const { return sign() - normal(); }

    // Of a positive number, rounded toward zero.
    Word encode(double number) const {
        int bias = (1 << (width - fraction - 2)) - 1;
        int exponent = std::max(std::ilogb(number), 1 - bias);
        if (exponent > bias)
            return infinity() - 1;
        return Word(exponent + bias - 1) * normal() + Word(std::ldexp(number, fraction - exponent));
    }
};

constexpr Format FORMATS[] = {{'u', 32, 0},  {'l', 64, 0},  {'f', 32, 23},
                              {'d', 64, 52}, {'h', 16, 10}, {'b', 16, 7}};
constexpr int OPERANDS_PER_FORMAT = 4;
constexpr int HARD_VALUES = 12, FIRST_BOUNDARY = HARD_VALUES * HARD_VALUES, FIRST_SEEDED = 320;

// SplitMix64.
struct Random {
    Word state;

    Word bits() {
        Word mixed = state += 0x9e3779b97f4a7c15;
        mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9;
        mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111eb;
        return mixed ^ mixed >> 31;
    }
    int below(size_t limit) { return int(bits() % limit); }
};

// The hard values come first.
inline std::vector<Word> integer_boundaries(Format format) {
    Word top = format.sign(), width = format.width;
    std::vector<Word> all = {0,   1,       2,         ~0ull, ~1ull,     7,
                             top, top - 1, width - 1, width, width + 1, 0x80ff7f0180007fff};
    for (int power : {3, 7, 8, 11, 15, 16, 23, 24, 25, 30, 31, 32, 53, 54, 62})
        for (Word step : {~0ull, 0ull, 1ull, 3ull})
            all.insert(all.end(), {(1ull << power) + step, -((1ull << power) + step)});
    for (Word number : {63, 64, 65, 126, 149, 150, 448, 465, 1022, 1074, 57344, 65504, 65520})
        all.insert(all.end(), {number, -number});
    return all;
}

inline std::vector<Word> real_boundaries(Format format) {
    Word minus = format.sign(), one = format.encode(1), infinity = format.infinity();
    Word quiet = infinity + format.normal() / 2;
    std::vector<Word> all = {0,
                             minus,
                             one,
                             minus | one,
                             1,
                             format.normal(),
                             infinity - 1,
                             minus | format.encode(2.5),
                             infinity,
                             minus | infinity,
                             quiet + 5,
                             minus | (infinity + 3)};
    std::vector<Word> sizes = {1,        format.normal() - 1,    format.normal() + 1, one - 1,
                               one + 1,  format.encode(0.5) - 1, infinity - 1,        quiet,
                               minus - 1};
    // Ties and limits of each narrower format, and where the math library's results end.
    for (double number : {0.25,    0.5,     0.75,    1.5,     2.0,     2.5,     3.0,     8.0,
                          10.0,    127.5,   128.0,   255.5,   256.0,   448.0,   464.0,   480.0,
                          32767.5, 32768.0, 57344.0, 61440.0, 65504.0, 65520.0, 65535.5, 88.75,
                          103.5,   709.75,  745.0,   M_PI_4,  M_PI_2,  M_PI,    M_E,     1e10})
        sizes.push_back(format.encode(number));
    for (int power : {-1023, -150, -149, -127, -126, -25, -24, -17, -14, -10, -9,
                      23,    24,   31,   32,   52,   53,  63,  64,  126, 127, 128})
        sizes.push_back(format.encode(std::ldexp(1, power)));
    for (int power : {31, 32, 63, 64, 127})
        sizes.push_back(format.encode(std::ldexp(1, power)) - 1);
    for (int power : {-3, -4, -8, -11, -24})
        for (int odd : {1, 3})
            sizes.push_back(format.encode(1 + std::ldexp(odd, power)));
    for (Word size : sizes)
        all.insert(all.end(), {size, minus | size});
    return all;
}

// Ends in a one and then zeros, so that some narrower format finds a tie.
inline Word with_tie(Word bits, int position) {
    return (bits >> position | 1) << position;
}

inline Word seeded_integer(Format format, Random &random) {
    Word bits = random.bits() & format.mask();
    switch (random.below(5)) {
    case 0:
        return random.below(80) - 8;
    case 1:
        return bits >> random.below(format.width);
    case 2:
        return with_tie(bits, random.below(format.width));
    case 3:
        for (int lane = 0; lane < 8; lane++)
            bits = bits << 8 | (unsigned char)"\x00\x01\x7f\x80\x81\xfe\xff"[random.below(7)];
        return bits;
    default:
        return bits;
    }
}

inline Word seeded_real(Format format, Random &random) {
    Word bits = random.bits() & format.mask();
    Word digits = bits & (format.sign() | (format.normal() - 1));
    int kind = random.below(6);
    if (kind == 0)
        return bits;
    int exponent = kind == 1 ? random.below(60) - 26 : random.below(11) - 4;
    Word number = digits | (format.encode(std::ldexp(1, exponent)) & format.infinity());
    return kind <= 2 ? with_tie(number, random.below(format.fraction)) : number;
}

// One operand's value in each sample.
inline std::vector<Word> operand_column(Format format, int operand, int samples) {
    std::vector<Word> boundaries =
        format.fraction ? real_boundaries(format) : integer_boundaries(format);
    Random random = {Word(format.letter * OPERANDS_PER_FORMAT + operand)};
    std::vector<Word> column;
    for (int i = 0; i < samples; i++) {
        Word bits = boundaries[random.below(boundaries.size())];
        if (i < FIRST_BOUNDARY && operand < 2)
            bits = boundaries[operand ? i % HARD_VALUES : i / HARD_VALUES];
        else if (i < FIRST_BOUNDARY)
            bits = boundaries[random.below(HARD_VALUES)];
        else if (i < FIRST_SEEDED && operand == 0)
            bits = boundaries[(i - FIRST_BOUNDARY + HARD_VALUES) % boundaries.size()];
        else if (format.width == 16 && operand == 0 && samples >= FIRST_SEEDED + 65536)
            bits = i;
        else if (i >= FIRST_SEEDED && random.below(8) == 0)
            bits += random.below(5) - 2;
        else if (i >= FIRST_SEEDED)
            bits = format.fraction ? seeded_real(format, random) : seeded_integer(format, random);
        column.push_back(bits & format.mask());
    }
    return column;
}
