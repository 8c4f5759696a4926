#define LANES 4
#define TARGET
#define NAME products_portable
#include "sim/matrix/products_template.h"

INLINE Words spread(Words words, int index) {
    return (Words){0} + words[index];
}

INLINE Words repeat(const void *four) {
    return *(const Words *)four;
}

INLINE Ints greater(Ints a, Ints b) {
    return choose(a > b, a, b);
}

INLINE Shorts greater_shorts(Shorts a, Shorts b) {
    return (Shorts)choose((Ints)(a > b), (Ints)a, (Ints)b);
}

INLINE bool any_negative(Ints ints) {
    return (ints[0] | ints[1] | ints[2] | ints[3]) < 0;
}

INLINE Floats widen(Words halves) {
    return (Floats){half_widen(halves[0]), half_widen(halves[1]), half_widen(halves[2]),
                    half_widen(halves[3])};
}

INLINE Words narrow(Floats floats) {
    return (Words){half_narrow(floats[0]), half_narrow(floats[1]), half_narrow(floats[2]),
                   half_narrow(floats[3])};
}

INLINE void turn(MatrixSlot to, const MatrixSlot from) {
    for (size_t line = 0; line < TILE_LINES; line++)
        for (size_t run = 0; run < TILE_RUNS; run++)
            to[8 * run + 4 * (line % 2) + line / 2] = from[4 * line + run];
}
