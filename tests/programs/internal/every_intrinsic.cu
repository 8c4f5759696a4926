// Every row of the intrinsics table gives the same in a kernel, where it is inlined and optimised,
// as in the runtime library, whose answers the unit tests compare with MPFR's.
#include <cstdio>
#include <cstring>
#include <type_traits>
#include <utility>

#include <cusim/intrinsics.h>

typedef unsigned long long Word;

constexpr int kThreads = 64;

#define CUSIM_OP(result, name, parameters) #name,
const char *const names[] = {
#include <cusim/intrinsics.def>
};
constexpr int kRows = sizeof names / sizeof *names;

__host__ __device__ Word scramble(Word seed) {
    seed = (seed + 1) * 0x9e3779b97f4a7c15ull;
    seed = (seed ^ seed >> 30) * 0xbf58476d1ce4e5b9ull;
    return seed ^ seed >> 27;
}

// Half the reals are any bits at all, and half are of ordinary size. Beside anything but its like,
// an int is a mode, a flag or a small order.
template <class T, bool all_ints>
__host__ __device__ __noinline__ T operand(int thread, int index) {
    Word bits = scramble(thread * 8 + index);
    if (std::is_floating_point<T>::value && thread % 2)
        return T(int(bits % 4001) - 2000) / 256;
    if (std::is_same<T, int>::value && !all_ints)
        return T(bits % 2);
    T value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

template <class T> __host__ __device__ __noinline__ Word bits_of(T result) {
    Word bits = 0;
    memcpy(&bits, &result, sizeof result);
    return result != result ? ~0ull : bits; // any NaN
}

// Inlined before the checked form is made, or each row would leave three functions to compile.
#define INLINE __attribute__((always_inline))

template <class... Parameters, class Call, size_t... index>
__host__ __device__ INLINE Word apply(Call call, int thread, std::index_sequence<index...>) {
    constexpr bool all_ints = (std::is_same<Parameters, int>::value && ...);
    return bits_of(call(operand<Parameters, all_ints>(thread, index)...));
}

// The null pointer only carries the types; the call is direct, as in the headers.
template <class... Parameters, class Call>
__host__ __device__ INLINE Word apply(void (*)(Parameters...), Call call, int thread) {
    return apply<Parameters...>(call, thread, std::index_sequence_for<Parameters...>());
}

__host__ __device__ void apply_all(Word *out, int thread) {
#define CUSIM_OP(result, name, parameters)       \
    *out++ = apply((void(*) parameters) nullptr, \
                   [](auto... x) INLINE { return cusim_op_##name(x...); }, thread);
#include <cusim/intrinsics.def>
}

__global__ void run(Word (*results)[kRows]) {
    apply_all(results[threadIdx.x], threadIdx.x);
}

int main() {
    Word(*got)[kRows], want[kRows];
    cudaMallocManaged(&got, kThreads * sizeof *got);
    run<<<1, kThreads>>>(got);
    bool ok = cudaDeviceSynchronize() == cudaSuccess;
    for (int thread = 0; ok && thread < kThreads; thread++) {
        apply_all(want, thread);
        for (int row = 0; row < kRows; row++) {
            if (got[thread][row] != want[row])
                printf("%s in thread %d: %#llx, not %#llx\n", names[row], thread, got[thread][row],
                       want[row]);
            ok &= got[thread][row] == want[row];
        }
    }
    cudaFree(got);
    puts(ok ? "PASS" : "FAIL");
    return !ok;
}
