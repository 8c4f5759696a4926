// Undefined values that are used, those that are only moved about, and undefined arithmetic.
#include <cuda_fp16.h>

// Last, because of its short macros.
#include "cases.cuh"

constexpr unsigned ALL = 0xffffffff;

CASE(scalars, 1, 1) {
    int never, sometimes, always, index;
    float sum;
    if (one == 2)
        sometimes = 1;
    if (one)
        always = 1;
    out[0] = always + 1;
    out[1] = never + 1; // BUG: uninitialized
    if (sometimes)      // BUG: uninitialized
        out[2] = 1;
    out[8 + (index & 3)] = 1; // BUG: uninitialized
    for (int i = 0; i < 4; i++)
        sum += i; // BUG: uninitialized
    ((float *)out)[4] = sum;
    int selector;
    switch (selector) { // BUG: uninitialized
    case 1:
        out[5] = 1;
    }
    int *pointer;
    if (one == 2)
        pointer = out;
    if (pointer) // BUG: uninitialized
        out[6] = 1;
}

CASE(results_that_are_only_stored, 1, 2) {
    __shared__ float tile[2][2];
    extern __shared__ float row[];
    int found, list[2];
    if (T == 0)
        found = list[one] = tile[one][0] = row[0] = one;
    out[T] = found;                       // BUG: uninitialized
    out[2 + T] = list[one];               // BUG: uninitialized
    ((float *)out)[4 + T] = tile[one][T]; // BUG: uninitialized
    ((float *)out)[6 + T] = row[T];       // BUG: uninitialized
    out[8 + T] = found;
    out[8 + T] = 0;
    struct Gapped {
        int key;
        double value;
    };
    __shared__ Gapped items[2];
    __shared__ union {
        Gapped item;
        int words[4];
    } shared;
    union {
        Gapped item;
        int words[4];
    } local;
    items[T].key = items[T].value = local.item.key = local.item.value = 1;
    if (T == 0) {
        shared.item.key = shared.item.value = 1;
        out[10] = shared.words[one];
        out[11] = local.words[one];
    }
    for (int i = 0; i < 4; i++)
        out[16 + 4 * T + i] = ((int *)&items[T])[i];
}

CASE(pointer_that_is_never_set, 1, 1) {
    int *pointer;
    if (one == 2)
        pointer = out;
    *pointer = 1; // BUG: uninitialized
}

CASE(unused_results, 1, 1) {
    int never, array[2];
    int twice = never * 2 + array[one];
    out[0] = one ? 1 : twice;
    out[1] = (never & 0) + never * (one - 1);
    bool unknown = twice > 0;
    if ((one == 0) & unknown)
        out[2] = 1;
    if (one || unknown)
        out[2] = 1;
}

CASE(arrays, 1, 1) {
    int counts[4], part[4] = {1}, filled[4], copy[4];
    memset(filled, 0, 12);
    memcpy(copy, filled, sizeof copy); // BUG: uninitialized
    out[0] = part[3 * one] + filled[2] + copy[2 * one];
    counts[one]++; // BUG: uninitialized
    out[1] = counts[one];
    out[2] = filled[3] + 1;                // BUG: uninitialized
    out[3] = (int)sqrtf((float)filled[3]); // BUG: uninitialized
    out[4] = max(filled[3], 0);            // BUG: uninitialized
    out[5] = -copy[3];
}

struct Padded {
    char tag;
    double value;
    short rest;
};
struct Pair {
    int first, second;
};
struct Bits {
    unsigned low : 3, middle : 7, high : 12;
    int sign : 10;
};
union Either {
    char small;
    int large;
    unsigned char bytes[4];
};

__device__ __noinline__ Padded relay(Padded p) {
    return p;
}
__device__ __noinline__ Pair half_made(int x) {
    Pair pair;
    pair.first = x;
    return pair; // BUG: uninitialized
}
__device__ __noinline__ int first_of(int a, int) {
    return a;
}
__device__ __noinline__ int plus_one(int a) {
    return a + 1;
}
__device__ __noinline__ void maybe_set(int *p, bool sets) {
    if (sets)
        *p = 1;
}

CASE(structs, 1, 1) {
    __shared__ Padded staged;
    Padded p;
    p.tag = 1;
    p.value = 2;
    p.rest = 3;
    staged = relay(p);
    Padded *global = (Padded *)(out + 16);
    global[0] = staged;
    for (int i = 0; i < 3; i++)
        ((long long *)(global + 1))[i] = ((long long *)global)[i];
    out[0] = global[1].tag + (int)global[1].value + global[1].rest + half_made(1).first;
    Pair pair;
    pair.first = 1;
    out[1] = pair.first + 1;
    out[2] = pair.second + 1; // BUG: uninitialized
    out[3] = half_made(1).second + 1;
    float4 v;
    v.x = v.y = v.z = 1;
    ((float4 *)out)[20] = v;
    out[4] = (int)((float4 *)out)[20].z;
    out[5] = (int)((float4 *)out)[20].w; // BUG: uninitialized
}

CASE(bit_fields_and_unions, 1, 1) {
    Bits some, none, all, array[2];
    some.low = 1;
    all.sign = -1;
    all.middle = 3;
    all.low = 2;
    all.high = 4;
    array[one].middle = 5;
    array[0].sign = -2;
    out[0] = some.low + all.low + all.middle + all.high + all.sign;
    out[1] = array[one].middle + array[0].sign;
    out[2] = none.sign + 1; // BUG: uninitialized
    Either either, whole;
    either.small = 1;
    for (int i = 0; i < 4; i++)
        whole.bytes[i] = i;
    out[3] = either.small + whole.large + (either.large & 0xff) + (char)either.large;
    out[4] = either.large + 1; // BUG: uninitialized
}

CASE(words_made_of_parts, 1, 1) {
    unsigned word, flags[1];
    for (int i = 0; i < 4; i++)
        word = (word & ~(0xffu << 8 * i)) | (unsigned)one << 8 * i;
    out[0] = word + 1;
    unsigned shifted;
    for (int i = 0; i < 4; i++)
        shifted = shifted << 8 | one;
    out[1] = shifted + 1;
    flags[0] |= 1; // BUG: uninitialized
    out[2] = flags[0] + 1;
    __half2 halves;
    halves.x = __float2half(1);
    out[3] = (int)__low2float(halves);
    out[4] = (int)__low2float(__hadd2(halves, halves));
}

CASE(calls, 1, 1) {
    int never, set, unset;
    maybe_set(&set, one);
    maybe_set(&unset, !one);
    out[0] = first_of(set, never) + 1;
    out[1] = plus_one(never); // BUG: uninitialized
    out[2] = unset + 1;       // BUG: uninitialized
    int (*function)(int) = one ? plus_one : nullptr;
    out[3] = function(never); // BUG: uninitialized
    auto lambda = [&] { return set + 1; };
    out[4] = lambda();
    float sine, cosine;
    int exponent;
    sincosf(one, &sine, &cosine);
    out[5] = (int)(frexpf(sine + cosine, &exponent)) + exponent;
}

CASE(shared_slots, 2, 32) {
    __shared__ int slots[33], total, once;
    extern __shared__ int dynamic[];
    slots[T] = T;
    if (B == 0 && T == 0)
        once = 1;
    __syncthreads();
    int *own = out + 128 * B + 4 * T;
    own[0] = slots[31 - T] + 1;
    own[1] = slots[T + 1] + 1; // BUG: uninitialized
    own[2] = once + 1;         // BUG: uninitialized
    own[3] = dynamic[3] + 1;   // BUG: uninitialized
    atomicAdd(&total, 1);      // BUG: uninitialized
    __syncthreads();
    own[0] += total;
}

CASE(garbage_that_nobody_wants, 1, 64) {
    __shared__ int slots[64], exchanged;
    if (T < 32)
        slots[T] = 1;
    __syncthreads();
    int sum = slots[T] + slots[T ^ 1];
    __syncthreads();
    slots[T] = sum;
    if (T < 32)
        out[T] = slots[T];
    atomicExch(&exchanged, 1);
    __syncthreads();
    out[64 + T] = exchanged + 1;
}

CASE(shuffles, 1, 32) {
    int value, other;
    if (T == 0)
        value = other = 1;
    out[T] = __shfl_sync(ALL, value, 0) + 1;
    out[32 + T] = __shfl_sync(ALL, other, 1) + 1; // BUG: uninitialized
    double wide;
    if (T == 3)
        wide = 1;
    out[T] = (int)__shfl_sync(ALL, wide, 3);
    if (T < 20) {
        int sum = T;
        for (int step = 16; step; step /= 2) {
            int above = __shfl_down_sync(0xfffff, sum, step);
            sum += T + step < 20 ? above : 0;
        }
        out[T] = sum;
        out[T] = __shfl_down_sync(0xfffff, sum, 1) + 1; // BUG: warp-mask
    }
}

CASE(votes_and_reductions, 1, 32) {
    int voted, added, counted;
    if (T < 16)
        voted = added = counted = 1;
    int any = __any_sync(ALL, !voted);        // BUG: uninitialized
    int sum = __reduce_add_sync(ALL, added);  // BUG: uninitialized
    int count = __syncthreads_count(counted); // BUG: uninitialized
    if (T == 0) {
        out[0] = any;
        out[1] = sum;
        out[2] = count;
    }
}

CASE(votes_that_are_masked, 1, 32) {
    int voted;
    if (T < 16)
        voted = 1;
    out[T] = __popc(__ballot_sync(ALL, T < 16 && voted));
}

CASE(heap, 1, 1) {
    int *raw = (int *)malloc(8), *zeroed = new int[2](), *plain = new int;
    raw[0] = 1;
    out[0] = raw[0] + zeroed[1];
    out[1] = raw[1] + 1; // BUG: uninitialized
    out[2] = *plain + 1; // BUG: uninitialized
    free(raw);
    delete[] zeroed;
    delete plain;
}

CASE(racy_and_undefined, 1, 64) {
    __shared__ int slots[64];
    slots[T] = T;
    out[T] = slots[63 - T] + 1; // BUG: race
}

CASE(arithmetic, 1, 1) {
    int zero = one - 1;
    out[0] = 7 / one + 7 % one + (1 << 31 * one) + (int)(1ll << 63 * one) + (int)(1.0f / zero);
    out[0] = zero ? 7 / zero : 0;
    out[0] = __funnelshift_l(1, 2, 40 * one);
    out[1] = 7 / zero;                   // WARN: division-by-zero
    out[2] = (int)(7ull % (size_t)zero); // WARN: division-by-zero
    out[3] = 1u << 32 * one;             // WARN: shift-overflow
    out[4] = 8 >> -one;                  // WARN: shift-overflow
    out[5] = (int)(1ll << 64 * one);     // WARN: shift-overflow
}

__device__ int zero_at_start[2];

__global__ void read_buffers(int *out, int *part, int *relayed, char *rows, int *managed,
                             int *fresh, int *written) {
    out[0] = part[1] + relayed[1] + rows[2] + rows[10] + managed[1] + zero_at_start[1] + written[0];
    out[1] = part[2] + 1;    // BUG: uninitialized
    out[2] = relayed[2] + 1; // BUG: uninitialized
    out[3] = rows[3] + 1;    // BUG: uninitialized
    out[4] = written[1] + 1; // BUG: uninitialized
    atomicAdd(fresh, 1);     // BUG: uninitialized
    fresh[1] += 1;           // BUG: uninitialized
    atomicMax(fresh + 2, 1); // BUG: uninitialized
    atomicExch(fresh + 3, 1);
    out[5] = fresh[3] + 1;
}

__global__ void write_first(int *p) {
    p[0] = 1;
}

int main() {
    int host[4] = {}, *managed;
    Unwritten<int> out(8), part(4), relayed(4), fresh(4), written(2);
    Unwritten<char> rows(16);
    cudaMemcpy(part, host, 8, cudaMemcpyHostToDevice);
    cudaMemcpy(relayed, part, 16, cudaMemcpyDeviceToDevice);
    cudaMemset2D(rows, 8, 0, 3, 2);
    cudaMallocManaged(&managed, 8);
    write_first<<<1, 1>>>(written);
    read_buffers<<<1, 1>>>(out, part, relayed, rows, managed, fresh, written);
    cudaMemcpy(host, part, 16, cudaMemcpyDeviceToHost);
    out.fetch(8);
    fresh.fetch(4);
    cudaFree(managed);
    return run_cases();
}
