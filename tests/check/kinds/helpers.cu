// Mistakes in functions that are small enough to be inlined before they are checked.
#include "cases.cuh"

__device__ int shifted(int value, int by) {
    return value << by; // WARN: shift-overflow
}

__device__ int divided(int value, int by) {
    return value / by; // WARN: division-by-zero
}

CASE(constant_arguments, 1, 1) {
    out[0] = shifted(one, 40) + divided(one, 0);
}

__device__ int unset_unless(bool condition) {
    int value;
    if (condition)
        value = 1;
    return value; // BUG: uninitialized
}

__device__ void set_if(bool condition, int &value) {
    if (condition)
        value = 1;
}

CASE(unwritten_variables, 1, 1) {
    for (int lap = 0; lap < 2; lap++)
        out[lap] = unset_unless(lap < one) + 1;
    int set, unset;
    set_if(one, set);
    set_if(!one, unset);
    out[2] = set + 1;
    out[3] = unset + 1; // BUG: uninitialized
}

__device__ void write_pair(int &first) {
    (&first)[1] = 1; // BUG: out-of-bounds
}

CASE(overruns_by_reference, 1, 1) {
    int alone = 0, captured = 0;
    write_pair(alone);
    auto inner = [&] { (&captured)[1] = 2; }; // BUG: out-of-bounds
    auto outer = [&] { inner(); };
    outer();
    out[0] = alone + captured;
}

struct Pair {
    int items[2], after;
};

__device__ int third(const Pair &pair) {
    const int *items = pair.items;
    return items[2]; // BUG: out-of-bounds
}

CASE(member_of_a_local, 1, 1) {
    out[0] = third(Pair{{one, one}, one});
}

__device__ int4 fetch(const int4 &from) {
    return from; // BUG: misaligned
}

CASE(misaligned_copy, 1, 1) {
    int4 local = {one, 2, 3, 4};
    out[0] = fetch(*(int4 *)(out + 4 * one)).x;
    out[1] = fetch(*(int4 *)(out + 5 * one)).x + local.y;
}

__device__ void point_at_own(int *&pointer, int value) {
    int own = value;
    pointer = &own;
}

CASE(pointer_outlives_its_local, 1, 1) {
    int *pointer;
    point_at_own(pointer, one);
    out[0] = *pointer; // BUG: out-of-bounds
}

__device__ void add(int *__restrict__ to, const int *__restrict__ from) {
    *to += *from; // BUG: aliasing
}

__device__ void add_next(int *to, int distance) {
    add(to, to + distance);
}

CASE(restricted_twice, 1, 1) {
    add_next(out, one);
    add_next(out + one, one);
    add_next(out, one - 1);
}

__device__ const int &pick(bool first, const int &a, const int &b) {
    return first ? a : b;
}

CASE(overrun_through_a_choice, 1, 1) {
    int alone = 1, other = 2;
    out[0] = pick(one, (&alone)[1], other); // BUG: out-of-bounds
}

__device__ void set(int *to) {
    *to = 1;
}

__device__ void overrun(int *to) {
    to[8] = 1; // BUG: out-of-bounds
}

__device__ void overrun_again(int *to) {
    to[9] = 1; // BUG: out-of-bounds
}

__device__ void apply(void (*function)(int *), int *to) {
    function(to);
}

CASE(functions_by_pointer, 1, 1) {
    __shared__ int few[4];
    int value;
    apply(set, &value);
    out[0] = value + 1;
    apply(overrun, few);
    void (*function)(int *) = overrun_again;
    function(few);
}

CASE(constant_null, 1, 1) {
    int *null = nullptr;
    *null = one; // BUG: out-of-bounds
}

int main() {
    return run_cases();
}
