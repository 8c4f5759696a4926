// Subscripts that leave their row or their member but not their object, and indices that overflow.
#include <cassert>
#include <climits>

// Last, because of its short macros.
#include "cases.cuh"

struct Cell {
    int neighbours[4], owner, weights[2], count;
};
struct Grid {
    Cell corner;
    float cells[2][3];
    int last[2];
};
__device__ Cell global_cell;
__device__ int global_rows[3][4];

__device__ __forceinline__ void link_to(Cell &cell, int slot) {
    cell.neighbours[slot] = 1; // BUG: out-of-bounds
}

__device__ __noinline__ void clear(int *words, int count) {
    while (count--)
        *words++ = 0; // BUG: out-of-bounds
}
__device__ void pass_on(int *words, int count) {
    clear(words + 1, count - 1);
}
__device__ int sum(const int *words, int first, int end) {
    return first < end ? words[first] + sum(words, first + 1, end) : 0;
}

CASE(members, 1, 1) {
    Cell *cells = (Cell *)out, local = {};
    __shared__ Cell shared;
    __shared__ Grid grid;
    cells[1].neighbours[3 * one] = cells[1].weights[one] = 1;
    cells[1].neighbours[4 * one] = 7; // BUG: out-of-bounds
    assert(cells[1].owner == 0);
    link_to(cells[2], 4 * one);
    out[0] = local.weights[2 * one];           // BUG: out-of-bounds
    local.weights[-one] = 1;                   // BUG: out-of-bounds
    shared.neighbours[4 * one] = 1;            // BUG: out-of-bounds
    shared.weights[2 * one] = 1;               // BUG: out-of-bounds
    grid.corner.neighbours[5 * one] = 1;       // BUG: out-of-bounds
    grid.cells[2 * one][0] = 1;                // BUG: out-of-bounds
    global_cell.neighbours[4 * one] = 1;       // BUG: out-of-bounds
    atomicAdd(&cells->neighbours[4 * one], 1); // BUG: out-of-bounds
    memset(cells->neighbours, 0, 16 + one);    // BUG: out-of-bounds
    memcpy(cells->weights, cells + 1, 12);     // BUG: out-of-bounds
    pass_on(cells->neighbours, 5);
    out[0] = sum(cells->neighbours + 4, -4, 0) + sum(out + 64, -64, 64);
    int *slots = cells->neighbours;
    slots[3 * one] = 1;
    slots[4 * one] = 1; // BUG: out-of-bounds
}

template <class Item, int N> struct Vector {
    Item items[N];
    __device__ Item &operator[](int i) { return items[i]; }
};
struct Particle {
    Vector<float, 3> position;
    int bonds[2];
    float mass;
    __device__ __noinline__ int &bond(int i) { return bonds[i]; }
    __device__ int *end() { return bonds + 2; }
};
struct Label {
    char text[6];
    short lengths[7];
    bool is_set;
};
struct Marked {
    int words[3];
    char marks[4];
};

CASE(wrappers_and_accessors, 1, 1) {
    Particle &particle = *(Particle *)out;
    particle.position[2 * one] = particle.bond(one) + particle.end()[-2 * one];
    particle.position[3 * one] = 1;       // BUG: out-of-bounds
    particle.position.items[3 * one] = 1; // BUG: out-of-bounds
    particle.bond(2 * one) = 1;           // BUG: out-of-bounds
    *particle.end() = 1;                  // BUG: out-of-bounds
    float *flat = ((Vector<float, 3> *)out)->items;
    flat[9 * one] = 1;
    memcpy(((Label *)out)->text, "seven..", 7);                  // BUG: out-of-bounds
    ((Label *)out)->lengths[7 * one] = 1;                        // BUG: out-of-bounds
    ((Marked *)out)->words[3 * one] = ((Marked *)out)->marks[0]; // BUG: out-of-bounds
}

struct Message {
    int length, words[1];
};
struct alignas(16) Padded {
    int length, words[1];
};
struct alignas(16) Longer {
    int length, words[2];
};
struct alignas(16) Body {
    float position[3], mass;
};

CASE(whole_objects_and_trailing_arrays, 1, 1) {
    Cell *cell = (Cell *)out;
    ((int *)cell)[7 * one] = (&cell->owner)[one];
    memset(cell->neighbours, 0, sizeof *cell);
    memset(cell->weights, 0, 8 * one);
    memset(cell->weights + 2, 0, one - 1);
    for (int *p = cell->neighbours, *end = &cell->neighbours[4 * one]; p != end; p++)
        *p = 1;
    ((Message *)out)->words[9 * one] = ((Padded *)out)->words[9 * one];
    ((Grid *)out)->last[9 * one] = ((Longer *)out)->words[9 * one];
    *(float4 *)((Body *)out)->position = {1, 2, 3, 4};
    union Either {
        char few[2];
        int many[4];
    } either = {};
    either.few[9 * one] = 1;
}

__device__ float right_of(float rows[][4], int y, int x) {
    return rows[y][x + 1]; // WARN: out-of-bounds
}

CASE(rows, 1, 1) {
    __shared__ float tile[3][4];
    int cube[2][2][2] = {};
    for (int i = 0; i < 12; i++)
        (&tile[0][0])[i] = 0;
    float *flat = tile[0];
    out[0] = (int)(flat[11 * one] + right_of(tile, one, 3));
    memset(tile[0], 0, sizeof tile * one);
    tile[one][4 * one] = 1;               // WARN: out-of-bounds
    tile[one][-one] = 1;                  // WARN: out-of-bounds
    tile[0][4 * one] = 1;                 // WARN: out-of-bounds
    cube[0][2 * one][0] = 1;              // WARN: out-of-bounds
    global_rows[1][4 * one] = 1;          // WARN: out-of-bounds
    ((Grid *)out)->cells[0][3 * one] = 1; // WARN: out-of-bounds
}

// The race is folded into the overrun, which is then an error.
CASE(row_that_races, 1, 10) {
    __shared__ int tile[3][4];
    tile[T / 5][T % 5] = T; // BUG: out-of-bounds
}

__device__ int index_of(int row, int width, int column) {
    return row * width + column; // WARN: overflow
}

CASE(overflows, 1, 1) {
    int big = INT_MAX * one, half = big / 2 + 1;
    out[index_of(1 << 16, one << 16, 1)] = 1;
    long long middle = (half + half) / 2; // WARN: overflow
    size_t back = -big - 2;               // WARN: overflow
    if (middle >= 0 && back < 4096)
        out[middle] = out[back];
    out[big - (big - one)] = out[-big + big];
    // Hashes and sums may wrap, and so may all that is unsigned.
    out[big * 31 & 1023] = big + big;
    out[(unsigned)(big * 31) % 1000] = out[(unsigned char)(big + 5)];
    out[(unsigned)big * 2 + 2] = 1;
}

// Nothing is said of what follows from the zero that a bad load gives.
CASE(after_a_bad_load, 1, 2) {
    __shared__ int2 pairs[2];
    int zero = out[4096 + T]; // BUG: out-of-bounds
    out[zero] = T;
    out[zero - 1] = 1;
    out[10 + T] = 100 / zero;
    int *null = ((int **)out)[2048]; // BUG: out-of-bounds
    if (*null)
        out[12] = 1;
    pairs[T] = ((int2 *)out)[2048]; // BUG: out-of-bounds
    out[pairs[T].y - 1] = 1;
}

int main() {
    return run_cases();
}
