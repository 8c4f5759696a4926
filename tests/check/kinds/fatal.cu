// Faults after which a kernel may not go on. The argument says which to run, counting from 0.
#include "cases.cuh"

CASE(two_barriers, 1, 64) {
    for (int i = 0; i < 1 + T % 2; i++)
        __syncthreads();
    __syncthreads(); // BUG: barrier-divergence
}

CASE(caller_not_in_mask, 1, 32) {
    out[T] = __any_sync(0xffff, one); // BUG: warp-mask
}

CASE(named_lane_waits_elsewhere, 1, 32) {
    if (T < 16)
        __syncwarp(); // BUG: deadlock
    __syncthreads();
}

CASE(flag_never_set, 2, 1) {
    while (!atomicAdd(out, 0)) { // BUG: deadlock
    }
}

// On one line, since either a call or its frame may be what finds the stack full.
// clang-format off
__device__ int descend(int n) { return n ? descend(n + 1) ^ n * descend(n + 2) : 0; } // BUG: stack-overflow
// clang-format on

CASE(endless_recursion, 1, 1) {
    out[0] = descend(one);
}

CASE(null_function, 1, 1) {
    (*(void (**)())out)(); // BUG: invalid-call
}

int main(int, char **arguments) {
    for (int skipped = atoi(arguments[1]); skipped; skipped--)
        Case::first = Case::first->next;
    Case::first->next = nullptr;
    return run_cases();
}
