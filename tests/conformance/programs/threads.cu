// Atomics, warp operations, barriers, cache hints, address spaces and special registers.
#define SAMPLES 384
#include "sweep.cuh"

struct alignas(16) Wide {
    Word low, high;
};

// For a value that may be too large for a word.
template <class T> __device__ Word digest(T value) {
    Word words[2] = {};
    memcpy(words, &value, sizeof value);
    return words[0] + 0x9e3779b97f4a7c15 * words[1];
}

struct Memory : Sheet {
    void *latest;

    template <class T> __device__ T *holding(void *place, T value) {
        latest = place;
        *(T *)place = value;
        return (T *)place;
    }
    // Each gives the address of a cell that holds the value.
    template <class T> __device__ __noinline__ T *global(T value) { return holding(cell, value); }
    template <class T> __device__ __noinline__ T *shared(T value) {
        __shared__ Wide cells[BLOCK];
        return holding(&cells[threadIdx.x], value);
    }
    // What an atomic left in that cell.
    template <class T> __device__ __noinline__ T stored(T) { return *(T *)latest; }
    template <class T> __device__ const T *source() { return (const T *)(unchanging + 4 * sample); }
};

#define ATOMIC(call) \
    SWEEP(call);     \
    SWEEP(stored(call))
#define IN_EACH_SCOPE(name, old, ...)                      \
    ATOMIC(name(global(old), __VA_ARGS__));                \
    SWEEP(stored(name(shared(old), __VA_ARGS__)));         \
    SWEEP(stored(name##_block(global(old), __VA_ARGS__))); \
    SWEEP(stored(name##_system(global(old), __VA_ARGS__)))
#define ON_32_BITS(name)         \
    IN_EACH_SCOPE(name, i1, i2); \
    IN_EACH_SCOPE(name, u1, u2)
#define ON_WORDS(name) \
    ON_32_BITS(name);  \
    IN_EACH_SCOPE(name, ul1, ul2)
#define ON_INTEGERS(name) \
    ON_WORDS(name);       \
    IN_EACH_SCOPE(name, l1, l2)

SHEET_OF(Memory, integer_atomics) {
    ON_WORDS(atomicAdd);
    ON_32_BITS(atomicSub);
    ON_WORDS(atomicExch);
    ON_INTEGERS(atomicMin);
    ON_INTEGERS(atomicMax);
    ON_INTEGERS(atomicAnd);
    ON_INTEGERS(atomicOr);
    ON_INTEGERS(atomicXor);
    IN_EACH_SCOPE(atomicInc, u1, u2);
    IN_EACH_SCOPE(atomicDec, u1, u2);
    IN_EACH_SCOPE(atomicCAS, i1, i2, i3);
    IN_EACH_SCOPE(atomicCAS, u1, u2, u3);
    IN_EACH_SCOPE(atomicCAS, ul1, ul2, ul3);
    ATOMIC(atomicCAS(global((unsigned short)u1), u2, u3));
}

#define IN_BOTH_SPACES(old, value)         \
    ATOMIC(atomicAdd(global(old), value)); \
    SWEEP(stored(atomicAdd(shared(old), value)))
#define LARGE_ATOMICS(scope)                                                                     \
    ATOMIC(atomicAdd##scope(global(make_float2(f1, f3)), make_float2(f2, f4)));                  \
    SWEEP(stored(atomicAdd##scope(global(float4{f4, f3, f2, f1}), float4{f1, f4, f3, f2})).w);   \
    SWEEP(digest(stored(atomicExch##scope(global(Wide{ul1, ul2}), Wide{ul3, ul4}))));            \
    SWEEP(digest(stored(atomicCAS##scope(global(Wide{ul1, 5}), Wide{ul2, 5}, Wide{ul3, ul4})))); \
    SWEEP(digest(stored(atomicCAS##scope(global(Wide{5, ul1}), Wide{5, ul2}, Wide{ul3, ul4}))))

SHEET_OF(Memory, other_atomics) {
    IN_EACH_SCOPE(atomicAdd, f1, f2);
    IN_EACH_SCOPE(atomicAdd, d1, d2);
    IN_EACH_SCOPE(atomicExch, f1, f2);
    IN_BOTH_SPACES(h1, h2);
    IN_BOTH_SPACES(b1, b2);
    IN_BOTH_SPACES(__half2(h1, h3), __half2(h2, h4));
    IN_BOTH_SPACES(__nv_bfloat162(b1, b3), __nv_bfloat162(b2, b4));
    LARGE_ATOMICS();
    LARGE_ATOMICS(_block);
    LARGE_ATOMICS(_system);
}

#define RELAXED __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_DEVICE
#define ORDERED __NV_ATOMIC_SEQ_CST, __NV_THREAD_SCOPE_SYSTEM
#define BUILT_IN(name, old, value)                                 \
    ATOMIC(__nv_atomic_fetch_##name(global(old), value, RELAXED)); \
    SWEEP(__nv_atomic_##name(global(old), value, ORDERED), stored(old))
#define BUILT_IN_ON_INTEGERS(name) \
    BUILT_IN(name, i1, i2);        \
    BUILT_IN(name, ul1, ul2)

SHEET_OF(Memory, atomic_built_ins) {
    unsigned seen, given = u2;
    BUILT_IN_ON_INTEGERS(add);
    BUILT_IN_ON_INTEGERS(sub);
    BUILT_IN_ON_INTEGERS(min);
    BUILT_IN_ON_INTEGERS(max);
    BUILT_IN_ON_INTEGERS(and);
    BUILT_IN_ON_INTEGERS(or);
    BUILT_IN_ON_INTEGERS(xor);
    BUILT_IN(add, f1, f2);
    BUILT_IN(sub, d1, d2);
    SWEEP(__nv_atomic_load_n(global(u1), ORDERED));
    SWEEP(__nv_atomic_load(global(u1), &seen, RELAXED), seen);
    SWEEP(__nv_atomic_store_n(global(u1), u2, ORDERED), stored(u1));
    SWEEP(__nv_atomic_store(global(u1), &given, RELAXED), stored(u1));
    ATOMIC(__nv_atomic_exchange_n(global(u1), u2, ORDERED));
    SWEEP(__nv_atomic_exchange(global(u1), &given, &seen, RELAXED), seen);
    seen = u2;
    SWEEP(
        __nv_atomic_compare_exchange_n(global(u1), &seen, u3, false, __NV_ATOMIC_RELAXED, RELAXED));
    SWEEP(seen + stored(u1));
    SWEEP(__nv_atomic_compare_exchange(global(u3), &seen, &given, false, __NV_ATOMIC_SEQ_CST,
                                       ORDERED));
    SWEEP(seen + stored(u3));
    __nv_atomic_thread_fence(ORDERED);
}

// Every thread of a block updates one cell, in ways whose outcome no order changes.
SHEET(contended_atomics) {
    __shared__ unsigned total;
#define TOTAL(update) \
    SWEEP(threadIdx.x || (total = 0), __syncthreads(), update, __syncthreads(), read_total())
    auto read_total = [&] {
        unsigned copy = total;
        __syncthreads();
        return copy;
    };
    TOTAL(atomicAdd(&total, u1));
    TOTAL(atomicXor(&total, u1));
    TOTAL(atomicMax(&total, u1));
    TOTAL(atomicInc(&total, 9));
    TOTAL(atomicDec(&total, 9));
}

#define HINTS(T)                                                              \
    SWEEP(digest(__ldg(source<T>())) ^ 3 * digest(__ldca(source<T>() + 1)));  \
    SWEEP(digest(__ldcs(source<T>())) ^ 3 * digest(__ldlu(source<T>() + 1))); \
    SWEEP(digest(__ldcg(source<T>())) ^ 3 * digest(__ldcv(source<T>() + 1))); \
    SWEEP(store_in_each_way(source<T>(), (T *)cell))

template <class T> __device__ Word store_in_each_way(const T *from, T *to) {
    __stwb(to, from[0]);
    __stcg(to + 1, from[1]);
    __stcs(to + 2, from[1]);
    __stwt(to + 3, from[0]);
    __threadfence_block();
    return digest(to[0]) ^ 3 * digest(to[1]) ^ 5 * digest(to[2]) ^ 7 * digest(to[3]);
}

// clang-format off
SHEET_OF(Memory, cache_hints) {
    HINTS(char); HINTS(signed char); HINTS(char2); HINTS(char4);
    HINTS(unsigned char); HINTS(uchar2); HINTS(uchar4);
    HINTS(short); HINTS(short2); HINTS(short4); HINTS(unsigned short); HINTS(ushort2); HINTS(ushort4);
    HINTS(int); HINTS(int2); HINTS(int4); HINTS(unsigned); HINTS(uint2); HINTS(uint4);
    HINTS(long); HINTS(unsigned long);
    HINTS(long long); HINTS(longlong2); HINTS(Word); HINTS(ulonglong2);
    HINTS(float); HINTS(float2); HINTS(float4); HINTS(double); HINTS(double2);
    HINTS(__half); HINTS(__half2); HINTS(__nv_bfloat16); HINTS(__nv_bfloat162);
}
// clang-format on

constexpr unsigned ALL = 0xffffffff;

// The width must be one for the whole warp.
#define SHUFFLES(value)                             \
    SWEEP(__shfl_sync(ALL, value, i2, width));      \
    SWEEP(__shfl_up_sync(ALL, value, u2, width));   \
    SWEEP(__shfl_down_sync(ALL, value, u2, width)); \
    SWEEP(__shfl_xor_sync(ALL, value, i2, width))
#define EXCHANGES(value)                 \
    SHUFFLES(value);                     \
    SWEEP(__match_any_sync(ALL, value)); \
    SWEEP(__match_all_sync(group, value, &agree) + 2ull * ALL * agree)
#define REDUCTIONS(mask)                \
    SWEEP(__all_sync(mask, i1));        \
    SWEEP(__any_sync(mask, i1));        \
    SWEEP(__uni_sync(mask, i1 & 1));    \
    SWEEP(__ballot_sync(mask, i2 & 1)); \
    SWEEP(__reduce_add_sync(mask, i1)); \
    SWEEP(__reduce_min_sync(mask, i1)); \
    SWEEP(__reduce_max_sync(mask, i1)); \
    SWEEP(__reduce_add_sync(mask, u1)); \
    SWEEP(__reduce_min_sync(mask, u1)); \
    SWEEP(__reduce_max_sync(mask, u1)); \
    SWEEP(__reduce_and_sync(mask, u1)); \
    SWEEP(__reduce_or_sync(mask, u1));  \
    SWEEP(__reduce_xor_sync(mask, u1))

SHEET(warps) {
    int width = 32 >> sample / 32 % 6, agree;
    unsigned group = 0xfu << (sample & 28);
    EXCHANGES(i1);
    EXCHANGES(u1);
    EXCHANGES((long)l1);
    EXCHANGES((unsigned long)ul1);
    EXCHANGES(l1);
    EXCHANGES(ul1);
    EXCHANGES(f1);
    EXCHANGES(d1);
    SHUFFLES(h1);
    SHUFFLES(b1);
    SHUFFLES(__half2(h1, h2));
    SHUFFLES(__nv_bfloat162(b1, b2));
    REDUCTIONS(ALL);
    REDUCTIONS(group);
}

// These are left to the compiler and the scheduler. Each starts with the warp together.
#define TOGETHER(name) __device__ __noinline__ unsigned name(unsigned choice, volatile Word *cell)

TOGETHER(in_a_branch) {
    return choice & 1 ? (*cell = 1, __activemask()) : 0;
}
TOGETHER(after_a_branch) {
    if (choice & 1)
        *cell = *cell + 1;
    else
        cell[1] = choice;
    return __activemask();
}
TOGETHER(in_nested_branches) {
    unsigned mask = 0;
    if (choice & 1) {
        if (choice & 2)
            *cell = *cell + 1;
        mask = __activemask();
    }
    return mask;
}
TOGETHER(in_a_loop) {
    unsigned mask = 0;
#pragma unroll 1
    for (unsigned lap = 0; lap < choice % 4; lap++)
        mask = 3 * mask + __activemask();
    return mask;
}
TOGETHER(after_a_loop) {
    for (unsigned lap = 0; lap < choice % 4; lap++)
        *cell = *cell + 1;
    return __activemask();
}
TOGETHER(after_a_return) {
    if (choice & 1)
        return 0;
    *cell = 1;
    return __activemask();
}
TOGETHER(after_a_call_in_a_branch) {
    if (choice & 4)
        *cell = after_a_loop(choice, cell);
    return __activemask();
}

SHEET(active_masks) {
    SWEEP(__syncwarp(), __activemask());
    SWEEP(__syncwarp(), in_a_branch(u2, cell));
    SWEEP(__syncwarp(), after_a_branch(u2, cell));
    SWEEP(__syncwarp(), in_nested_branches(u2, cell));
    SWEEP(__syncwarp(), in_a_loop(u2, cell));
    SWEEP(__syncwarp(), after_a_loop(u2, cell));
    SWEEP(__syncwarp(), after_a_return(u2, cell));
    SWEEP(__syncwarp(), after_a_call_in_a_branch(u2, cell));
}

SHEET(barriers) {
    __shared__ unsigned passed[BLOCK];
    auto pass = [&](auto barrier) {
        __syncthreads();
        passed[threadIdx.x] = u1 + rows;
        barrier();
        return passed[BLOCK - 1 - threadIdx.x];
    };
    SWEEP(__syncthreads_count(i2 & 1));
    SWEEP(__syncthreads_and(i1));
    SWEEP(__syncthreads_or(i1 == 2));
    SWEEP(pass([] { __syncthreads(); }));
    SWEEP(pass([] { __barrier_sync(1); }));
    SWEEP(pass([] { __barrier_sync_count(2, BLOCK); }));
    SWEEP(pass([] { __threadfence(), __threadfence_system(), __nanosleep(10), __syncthreads(); }));
}

#define ON_BARRIER(instruction, ...) \
    asm volatile(instruction ::"r"(barrier), ##__VA_ARGS__ : "memory")
#define ARRIVE(instruction, count) \
    asm volatile(instruction " %0, [%1], %2;" : "=l"(state) : "r"(barrier), "r"(count) : "memory")
#define ASK(instruction, operand)                                           \
    asm volatile("{ .reg .pred p; " instruction "; selp.u32 %0, 1, 0, p; }" \
                 : "=r"(answer)                                             \
                 : "r"(barrier), operand                                    \
                 : "memory")

// Each thread has a barrier of its own.
struct Mbarrier {
    unsigned barrier, answer;
    Word state;

    __device__ void start(unsigned count) {
        ON_BARRIER("mbarrier.init.shared.b64 [%0], %1;", "r"(count));
    }

    // Whether the first phase has ended. Then it ends the barrier's life.
    __device__ unsigned finish() {
        ASK("mbarrier.test_wait.parity.shared.b64 p, [%1], %2", "r"(0));
        ON_BARRIER("mbarrier.inval.shared.b64 [%0];");
        return answer;
    }
    __device__ unsigned arrive(unsigned count, unsigned arrivals) {
        start(count);
        ARRIVE("mbarrier.arrive.shared.b64", arrivals);
        ASK("mbarrier.test_wait.shared.b64 p, [%1], %2", "l"(state));
        unsigned has_ended = answer;
        return 2 * has_ended + finish();
    }
    __device__ unsigned count_pending(unsigned count) {
        unsigned pending;
        start(count + 1);
        ARRIVE("mbarrier.arrive.noComplete.shared.b64", 1);
        asm("mbarrier.pending_count.b64 %0, %1;" : "=r"(pending) : "l"(state));
        return 2 * pending + finish();
    }
    __device__ unsigned transfer(unsigned expected, unsigned completed) {
        start(1);
        ON_BARRIER("mbarrier.expect_tx.shared.b64 [%0], %1;", "r"(expected));
        ON_BARRIER("mbarrier.complete_tx.shared.b64 [%0], %1;", "r"(completed));
        ARRIVE("mbarrier.arrive_drop.shared.b64", 1);
        return finish();
    }
    __device__ unsigned arrive_with_copies() {
        start(2);
        ON_BARRIER("cp.async.mbarrier.arrive.noinc.shared.b64 [%0];");
        ARRIVE("mbarrier.arrive.shared.b64", 1);
        do
            ASK("mbarrier.try_wait.shared.b64 p, [%1], %2", "l"(state));
        while (!answer);
        return finish();
    }
    // From global memory to shared, and back.
    __device__ Word copy_in_bulk(Wide *to, Wide *by_way_of, const Wide *from) {
        unsigned tile = __cvta_generic_to_shared(by_way_of);
        start(1);
        asm volatile("fence.mbarrier_init.release.cluster; fence.proxy.async;" ::: "memory");
        asm volatile("cp.async.bulk.prefetch.L2.global [%0], 16;" ::"l"(from));
        ARRIVE("mbarrier.arrive.expect_tx.shared.b64", 16);
        ON_BARRIER(
            "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%1], [%2], 16, [%0];",
            "r"(tile), "l"(from));
        do
            ASK("mbarrier.try_wait.parity.shared.b64 p, [%1], %2", "r"(0));
        while (!answer);
        asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], 16;"
                     "cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;" ::"l"(to),
                     "r"(tile)
                     : "memory");
        return digest(*to) + finish();
    }
};

SHEET_OF(Memory, asynchronous) {
    __shared__ Word words[BLOCK];
    __shared__ Wide tiles[BLOCK];
    Mbarrier own = {(unsigned)__cvta_generic_to_shared(words + threadIdx.x)};
    asm volatile("griddepcontrol.wait; griddepcontrol.launch_dependents;");
    SWEEP(own.arrive(2 + u1 % 2, 1 + u2 % 2));
    SWEEP(own.count_pending(1 + u1 % 1000));
    SWEEP(own.transfer(16 + u1 % 2, 15 + u2 % 2));
    SWEEP(own.arrive_with_copies());
    SWEEP(own.copy_in_bulk((Wide *)cell, tiles + threadIdx.x, source<Wide>()));
}

__constant__ Word constant_word = 7;

#define SPACES_OF(address)                                                               \
    SWEEP(__isGlobal(address) | __isShared(address) << 1 | __isCtaShared(address) << 2 | \
          __isConstant(address) << 3 | __isLocal(address) << 4)
#define THERE_AND_BACK(space, address) \
    SWEEP(__cvta_##space##_to_generic(__cvta_generic_to_##space(address)) == address)

SHEET(spaces) {
    __shared__ Word shared_word;
    const void *addresses[] = {cell, &shared_word, &constant_word, this};
    SPACES_OF(addresses[sample % 4]);
    THERE_AND_BACK(global, cell);
    THERE_AND_BACK(shared, &shared_word);
    THERE_AND_BACK(constant, &constant_word);
    THERE_AND_BACK(local, this);
}

#define READ(Type, instruction, constraint)                \
    [] {                                                   \
        Type value;                                        \
        asm volatile(instruction ";" : constraint(value)); \
        return value;                                      \
    }()
#define SPECIAL(name) READ(unsigned, "mov.u32 %0, %%" name, "=r")
#define LONG_SPECIAL(name) READ(Word, "mov.u64 %0, %%" name, "=l")
#define SPECIAL_VECTOR(name)   \
    SWEEP(SPECIAL(name ".x")); \
    SWEEP(SPECIAL(name ".y")); \
    SWEEP(SPECIAL(name ".z"))
#define NEVER_FALLS(Signed, clock) SWEEP(earlier = clock, Signed(clock - earlier) >= 0)

// Of those that belong to the machine or to the moment, only what must hold everywhere.
SHEET(special_registers) {
    Word earlier;
    SPECIAL_VECTOR("tid");
    SPECIAL_VECTOR("ntid");
    SPECIAL_VECTOR("ctaid");
    SPECIAL_VECTOR("nctaid");
    SWEEP(SPECIAL("laneid"));
    SWEEP(SPECIAL("lanemask_eq"));
    SWEEP(SPECIAL("lanemask_lt"));
    SWEEP(SPECIAL("lanemask_le"));
    SWEEP(SPECIAL("lanemask_gt"));
    SWEEP(SPECIAL("lanemask_ge"));
    SWEEP(SPECIAL("dynamic_smem_size"));
    SWEEP(SPECIAL("total_smem_size"));
    SWEEP(SPECIAL("warpid") < SPECIAL("nwarpid"));
    SWEEP(SPECIAL("smid") < SPECIAL("nsmid"));
    SWEEP(LONG_SPECIAL("gridid") == __shfl_sync(ALL, LONG_SPECIAL("gridid"), 0));
    NEVER_FALLS(int, SPECIAL("clock"));
    NEVER_FALLS(int, SPECIAL("clock_hi"));
    NEVER_FALLS(long, LONG_SPECIAL("clock64"));
    NEVER_FALLS(long, LONG_SPECIAL("globaltimer"));
    NEVER_FALLS(int, SPECIAL("globaltimer_lo"));
    NEVER_FALLS(int, SPECIAL("globaltimer_hi"));
    NEVER_FALLS(int, clock());
    NEVER_FALLS(long, clock64());
}

__device__ unsigned halvings(unsigned number) {
    unsigned count = 0;
    asm("{ .reg .pred done; again: setp.eq.u32 done, %1, 0; @done bra end;"
        "shr.u32 %1, %1, 1; add.u32 %0, %0, 1; bra again; end: }"
        : "+r"(count), "+r"(number));
    return count;
}

// A thread that exits leaves the rest of its column zero.
SHEET(branches) {
    SWEEP(halvings(u1));
    if (sample && u2 % 2)
        asm volatile("exit;");
    SWEEP(u1);
}
