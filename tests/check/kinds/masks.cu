// Words of which only some bits are defined. Each mistake follows the right way to do the same.

// Last, because of its short macros.
#include "cases.cuh"

constexpr unsigned ALL = 0xffffffff;

template <class Word> __device__ __noinline__ bool is_set(Word word, int bit) {
    return word >> bit & 1;
}

template <class Word> __device__ void set_and_clear(Word *word, int one) {
    for (int bit = 0; bit < 5; bit++)
        if (bit % 2)
            *word |= (Word)one << 3 * bit / 2;
        else
            *word &= ~((Word)one << 3 * bit / 2);
}

CASE(in_every_width_and_space, 1, 1) {
    __shared__ unsigned char byte;
    long long local[2];
    int *global = (int *)malloc(8);
    set_and_clear(&byte, one);
    set_and_clear(&local[one], one);
    set_and_clear(global, one);
    memcpy(global + 1, global, 4);
    for (int bit = 0; bit < 5; bit++)
        if (is_set(byte, 3 * bit / 2) && is_set(local[one], 3 * bit / 2) &&
            (global[1] & one << 3 * bit / 2))
            out[bit] = 1;
    free(global);
}

CASE(a_bit_that_was_passed_over, 1, 1) {
    unsigned word, top;
    word = (word & ~3u) | one; // BUG: uninitialized
    top |= (unsigned)one << 31;
    if (word & 2 || (int)top < 0)
        out[0] = __ffs(word) + __clz(top) + (__brev(word) >> 30) + (word != 0) + (word & -word);
    if (word & 4)
        out[1] = 1;
}

CASE(atomics, 1, 12) {
    __shared__ unsigned long long both, only_set;
    if (T % 3) {
        atomicOr(&both, 1ull << (T + 30));
        atomicOr(&only_set, 1ull << (T + 30)); // BUG: uninitialized
    } else {
        atomicAnd(&both, ~(1ull << (T + 30)));
    }
    atomicXor(&both, 1ull << (T + 30));
    __syncthreads();
    if (both >> (T + 30) & 1)
        out[T] = 1;
    if (only_set >> (T + 30) & 1)
        out[T] = 2;
}

// Whatever the rest of the word holds, a retried swap finds it there again.
__device__ void set_field(unsigned *word, int shift, unsigned field) {
    unsigned seen = *word, expected; // BUG: uninitialized
    do {
        expected = seen;
        seen = atomicCAS(word, expected, (expected & ~(15u << shift)) | field << shift);
    } while (seen != expected);
}

CASE(swaps, 1, 8) {
    __shared__ unsigned most, lock;
    if (T < 5)
        set_field(&most, 4 * T, T);
    if (T == 0 && atomicCAS(&lock, 0, 1) == 0) // BUG: uninitialized
        out[8] = 1;
    __syncthreads();
    if (T < 5 && (most >> 4 * T) % 16 == T)
        out[T] = 1;
    if (T == 5)
        out[T] = most / 1024 + one;
}

CASE(across_words, 1, 1) {
    unsigned low, high, more;
    low |= 0xe0000000 * one;
    high &= ~3u * one;
    more &= ~3u * one; // BUG: uninitialized
    out[0] = __funnelshift_r(low, high, 29 * one) & 31;
    out[1] = __funnelshift_lc(low, high, 3 * one) & 31;
    out[2] = (low > 0xc0000000) + ((int)low <= -one);
    out[3] = __funnelshift_r(low, more, 29 * one) & 63;
}

CASE(shifted_in, 1, 1) {
    unsigned code, longer;
    for (int i = 0; i < 3; i++) {
        code = code << 2 | one;
        longer = longer << 2 | (one & 3); // BUG: uninitialized
    }
    out[0] = code & 63;
    out[1] = longer;
}

CASE(ballots, 1, 32) {
    __shared__ int slots[32];
    if (T < 21)
        slots[T] = T;
    unsigned odd = __ballot_sync(ALL, slots[T] & 1);
    odd = __shfl_xor_sync(ALL, odd, 1);
    out[T] = __popc(odd & ((1u << 21 * one) - 1)) + __ffs(odd);
    out[32 + T] = odd;
    out[64 + T] = __popc(__ballot_sync(ALL, slots[T] > 3)); // BUG: uninitialized
}

struct Fields {
    unsigned low : 3, middle : 2, high : 6;
    int sign : 4;
};

__device__ __noinline__ Fields partly_set(int one) {
    Fields fields;
    fields.middle = one;
    fields.sign = -one;
    return fields;
}

CASE(bit_fields, 1, 1) {
    Fields fields = partly_set(one), other;
    *(Fields *)(out + 8) = fields;
    out[0] = fields.middle + fields.sign;
    other.low = 1;             // BUG: uninitialized
    out[1] = other.middle + 1; // in the same byte
}

__global__ void mark_both_ways(unsigned *mask) {
    if (T % 3)
        atomicOr(&mask[T / 32], 1u << T % 32);
    else
        atomicAnd(&mask[T / 32], ~(1u << T % 32));
}

__global__ void mark_some(unsigned *mask, int period) {
    if (T % period == 0)
        atomicOr(&mask[T / 32], 1u << T % 32); // BUG: uninitialized
}

__global__ void raise_flag(unsigned *flag) {
    atomicOr(flag, 1); // BUG: uninitialized
}

__global__ void count_marks(const unsigned *mask, int *count) {
    if (mask[T / 32] & 1u << T % 32)
        atomicAdd(count, 1);
}

int main() {
    Unwritten<unsigned> whole(2), copy(2), holes(2), flag(1);
    mark_both_ways<<<1, 45>>>(whole);
    cudaMemcpy(copy, whole, 8, cudaMemcpyDeviceToDevice);
    count_marks<<<1, 45>>>(copy, Zeroed<int>(1));
    copy.fetch(2);
    mark_some<<<1, 45>>>(holes, 3);
    holes.fetch(2);
    raise_flag<<<1, 1>>>(flag);
    flag.fetch(1);
    return run_cases();
}
