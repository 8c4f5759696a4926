// cuRAND's host API. A generator's settings and cursor move when a call is made, and its slots when
// that call's work runs.
#include "libs/curand/stream.h"
#include "libs/library.h"

#include <pthread.h>

#define MAX_POISSON_MEAN 400000.0

typedef struct curandGenerator_st {
    bool is_on_host, has_queued_work, is_in_graph;
    const Device *device;
    cudaStream_t stream;
    curandOrdering_t ordering;
    Origin origin;
    Cursor cursor;
    unsigned long long offset;  // where the next epoch starts
    pthread_mutex_t slots_lock; // its work may be in several streams
    Slot *slots;
} Generator;

typedef struct Work {
    Generator *generator;
    Draw draw;
} Work;

#define REJECT(call, status, ...) (runtime.native_reject(call, __VA_ARGS__), status)
#define REQUIRE(call, pointer, what)                                             \
    do {                                                                         \
        if (!(pointer))                                                          \
            return REJECT(call, CURAND_STATUS_NOT_INITIALIZED, what " is null"); \
    } while (0)

EXPORTED curandStatus_t curandGetVersion(int *version) {
    REQUIRE(THIS_CALL, version, "version");
    *version = CURAND_VERSION;
    return CURAND_STATUS_SUCCESS;
}

EXPORTED curandStatus_t curandGetProperty(libraryPropertyType type, int *value) {
    static const int parts[] = {CURAND_VER_MAJOR, CURAND_VER_MINOR, CURAND_VER_PATCH};
    REQUIRE(THIS_CALL, value, "value");
    if ((unsigned)type > PATCH_LEVEL)
        return REJECT(THIS_CALL, CURAND_STATUS_OUT_OF_RANGE, "%d is no property", type);
    *value = parts[type];
    return CURAND_STATUS_SUCCESS;
}

static curandStatus_t restart(Generator *generator) {
    Origin *origin = &generator->origin;
    origin->slot_count = stream_slot_count(origin->engine, generator->ordering);
    origin->offset = generator->offset;
    origin->epoch++;
    generator->cursor = stream_start(origin);
    return CURAND_STATUS_SUCCESS;
}

static curandStatus_t create(NativeCall call, Generator **made, curandRngType_t type,
                             bool is_on_host) {
    REQUIRE(call, made, "the place for the generator");
    Engine engine;
    switch (type) {
    case CURAND_RNG_PSEUDO_DEFAULT:
    case CURAND_RNG_PSEUDO_XORWOW:
        engine = ENGINE_XORWOW;
        break;
    case CURAND_RNG_PSEUDO_MRG32K3A:
        engine = ENGINE_MRG;
        break;
    case CURAND_RNG_PSEUDO_PHILOX4_32_10:
        engine = ENGINE_PHILOX;
        break;
    case CURAND_RNG_TEST:
        runtime.native_refuse(call, "CURAND_RNG_TEST");
        __builtin_unreachable();
    case CURAND_RNG_PSEUDO_MTGP32:
    case CURAND_RNG_PSEUDO_MT19937:
        runtime.native_refuse(call, "the Mersenne twister");
        __builtin_unreachable();
    default:
        if (type >= CURAND_RNG_QUASI_DEFAULT && type <= CURAND_RNG_QUASI_SCRAMBLED_SOBOL64)
            runtime.native_refuse(call, "Sobol sequences");
        return REJECT(call, CURAND_STATUS_TYPE_ERROR, "%d is no type of generator", type);
    }
    if (!is_on_host && runtime.api_check_visible())
        return CURAND_STATUS_INITIALIZATION_FAILED;
    Generator *generator = malloc(sizeof *generator);
    Slot *slots = stream_slots_create(engine);
    if (!generator || !slots) {
        free(generator);
        free(slots);
        return CURAND_STATUS_ALLOCATION_FAILED;
    }
    *generator = (Generator){.is_on_host = is_on_host,
                             .device = runtime.device_current(),
                             .ordering = CURAND_ORDERING_PSEUDO_DEFAULT,
                             .origin.engine = engine,
                             .slots_lock = PTHREAD_MUTEX_INITIALIZER,
                             .slots = slots};
    *made = generator;
    return restart(generator);
}

EXPORTED curandStatus_t curandCreateGenerator(Generator **generator, curandRngType_t type) {
    return create(THIS_CALL, generator, type, false);
}

EXPORTED curandStatus_t curandCreateGeneratorHost(Generator **generator, curandRngType_t type) {
    return create(THIS_CALL, generator, type, true);
}

EXPORTED curandStatus_t curandDestroyGenerator(Generator *generator) {
    REQUIRE(THIS_CALL, generator, "the generator");
    // A graph may run at any later time, so it keeps the generator for good.
    if (generator->is_in_graph)
        return CURAND_STATUS_SUCCESS;
    // Where it may not wait, as in a callback, the work keeps the slots.
    cudaError_t waited = generator->has_queued_work ? runtime.cudaDeviceSynchronize() : cudaSuccess;
    if (waited == cudaErrorNotPermitted || waited == cudaErrorStreamCaptureUnsupported)
        return CURAND_STATUS_INTERNAL_ERROR;
    free(generator->slots);
    free(generator);
    return CURAND_STATUS_SUCCESS;
}

EXPORTED curandStatus_t curandSetStream(Generator *generator, cudaStream_t stream) {
    REQUIRE(THIS_CALL, generator, "the generator");
    generator->stream = stream;
    return CURAND_STATUS_SUCCESS;
}

EXPORTED curandStatus_t curandSetPseudoRandomGeneratorSeed(Generator *generator,
                                                           unsigned long long seed) {
    REQUIRE(THIS_CALL, generator, "the generator");
    if (seed == generator->origin.seed)
        return CURAND_STATUS_SUCCESS;
    generator->origin.seed = seed;
    return restart(generator);
}

EXPORTED curandStatus_t curandSetGeneratorOffset(Generator *generator, unsigned long long offset) {
    REQUIRE(THIS_CALL, generator, "the generator");
    if (offset == generator->offset)
        return CURAND_STATUS_SUCCESS;
    generator->offset = offset;
    return restart(generator);
}

EXPORTED curandStatus_t curandSetGeneratorOrdering(Generator *generator,
                                                   curandOrdering_t ordering) {
    REQUIRE(THIS_CALL, generator, "the generator");
    if (ordering < CURAND_ORDERING_PSEUDO_BEST || ordering > CURAND_ORDERING_PSEUDO_DYNAMIC ||
        (ordering == CURAND_ORDERING_PSEUDO_SEEDED && generator->origin.engine != ENGINE_XORWOW) ||
        (ordering == CURAND_ORDERING_PSEUDO_DYNAMIC && generator->is_on_host))
        return REJECT(THIS_CALL, CURAND_STATUS_OUT_OF_RANGE, "this generator has no ordering %d",
                      ordering);
    if (ordering == CURAND_ORDERING_PSEUDO_SEEDED)
        runtime.native_refuse(THIS_CALL, "CURAND_ORDERING_PSEUDO_SEEDED");
    if (ordering == generator->ordering)
        return CURAND_STATUS_SUCCESS;
    generator->ordering = ordering;
    return restart(generator);
}

EXPORTED curandStatus_t curandGenerateSeeds(Generator *generator) {
    REQUIRE(THIS_CALL, generator, "the generator");
    return restart(generator);
}

EXPORTED curandStatus_t curandSetQuasiRandomGeneratorDimensions(Generator *generator,
                                                                unsigned dimensions) {
    REQUIRE(THIS_CALL, generator, "the generator");
    return REJECT(THIS_CALL, CURAND_STATUS_TYPE_ERROR,
                  "a pseudorandom generator cannot have %u dimensions", dimensions);
}

EXPORTED curandStatus_t
curandGenerateLongLong(Generator *generator,
                       unsigned long long *output, // NOLINT(readability-non-const-parameter)
                       size_t count) {
    (void)output, (void)count;
    REQUIRE(THIS_CALL, generator, "the generator");
    return REJECT(THIS_CALL, CURAND_STATUS_TYPE_ERROR, "it needs a 64-bit Sobol generator");
}

static void run(const void *arguments) {
    const Work *work = arguments;
    Draw draw = work->draw;
    draw.output =
        runtime.native_reach(&(Operand){"outputPtr", OPERAND_WRITTEN, draw.output,
                                        stream_element_size(draw.law), .length = draw.count});
    pthread_mutex_lock(&work->generator->slots_lock);
    stream_draw(&draw, true);
    pthread_mutex_unlock(&work->generator->slots_lock);
}

static bool is_poisson_mean(NativeCall call, double mean) {
    return (mean > 0 && mean <= MAX_POISSON_MEAN) ||
           REJECT(call, false, "lambda is %g, and must be above 0 and at most %g", mean,
                  MAX_POISSON_MEAN);
}

static curandStatus_t generate(NativeCall call, Generator *generator, void *output, size_t count,
                               Draw draw) {
    REQUIRE(call, generator, "the generator");
    Engine engine = generator->origin.engine;
    unsigned size = stream_group_size(engine, draw.law);
    if (engine != ENGINE_PHILOX && count % size)
        return REJECT(call, CURAND_STATUS_LENGTH_NOT_MULTIPLE, "n is %zu, and must be even", count);
    if (draw.law == LAW_POISSON && !is_poisson_mean(call, draw.mean))
        return CURAND_STATUS_OUT_OF_RANGE;
    if (!count)
        return CURAND_STATUS_SUCCESS;
    draw.slots = generator->slots, draw.origin = generator->origin, draw.cursor = generator->cursor;
    draw.output = output, draw.count = count;
    if (generator->is_on_host) {
        stream_draw(&draw, false);
    } else {
        if (runtime.device_current()->fault)
            return CURAND_STATUS_PREEXISTING_FAILURE;
        call.device = generator->device;
        if (runtime.native_submit(call, generator->stream, false, run, &(Work){generator, draw},
                                  sizeof(Work)))
            return CURAND_STATUS_LAUNCH_FAILURE;
        enum cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
        runtime.cudaStreamIsCapturing(generator->stream, &capture);
        generator->is_in_graph |= capture != cudaStreamCaptureStatusNone;
        generator->has_queued_work = true;
    }
    size_t values = draw.cursor.taken + count;
    generator->cursor =
        (Cursor){(unsigned)((draw.cursor.slot + values / size) % draw.origin.slot_count),
                 (unsigned)(values % size)};
    generator->offset += values / size;
    return CURAND_STATUS_SUCCESS;
}

#define UNIFORM_CALL(name, Value, which)                                               \
    EXPORTED curandStatus_t name(Generator *generator, Value output[], size_t count) { \
        return generate(THIS_CALL, generator, output, count, (Draw){.law = which});    \
    }
UNIFORM_CALL(curandGenerate, unsigned, LAW_WORD)
UNIFORM_CALL(curandGenerateUniform, float, LAW_UNIFORM)
UNIFORM_CALL(curandGenerateUniformDouble, double, LAW_UNIFORM_DOUBLE)

#define NORMAL_CALL(name, Value, which, logarithmic)                                             \
    EXPORTED curandStatus_t name(Generator *generator, Value output[], size_t count, Value mean, \
                                 Value deviation) {                                              \
        Draw draw = {                                                                            \
            .law = which, .is_logarithmic = logarithmic, .mean = mean, .deviation = deviation};  \
        return generate(THIS_CALL, generator, output, count, draw);                              \
    }
NORMAL_CALL(curandGenerateNormal, float, LAW_NORMAL, false)
NORMAL_CALL(curandGenerateNormalDouble, double, LAW_NORMAL_DOUBLE, false)
NORMAL_CALL(curandGenerateLogNormal, float, LAW_NORMAL, true)
NORMAL_CALL(curandGenerateLogNormalDouble, double, LAW_NORMAL_DOUBLE, true)

EXPORTED curandStatus_t curandGeneratePoisson(Generator *generator, unsigned *output, size_t count,
                                              double mean) {
    return generate(THIS_CALL, generator, output, count, (Draw){.law = LAW_POISSON, .mean = mean});
}

EXPORTED curandStatus_t curandCreatePoissonDistribution(double mean,
                                                        curandDiscreteDistribution_t *made) {
    REQUIRE(THIS_CALL, made, "the place for the distribution");
    if (!is_poisson_mean(THIS_CALL, mean))
        return CURAND_STATUS_OUT_OF_RANGE;
    struct curandDiscreteDistribution_st table;
    stream_tabulate_poisson(&table, mean);
    void *copy;
    // So that a leak names the program's line.
    *runtime.api_driver_caller() = THIS_CALL.caller;
    cudaError_t error = runtime.cudaMalloc(&copy, sizeof table);
    if (!error)
        error = runtime.transfer_copy((Layout){.start = copy}, (Layout){.start = (char *)&table},
                                      (struct cudaExtent){sizeof table, 1, 1},
                                      cudaMemcpyHostToDevice, (Ordering){.serial = true});
    *runtime.api_driver_caller() = NULL;
    if (error)
        return error == cudaErrorMemoryAllocation ? CURAND_STATUS_ALLOCATION_FAILED
                                                  : CURAND_STATUS_PREEXISTING_FAILURE;
    *made = copy;
    return CURAND_STATUS_SUCCESS;
}

EXPORTED curandStatus_t curandDestroyDistribution(curandDiscreteDistribution_t distribution) {
    REQUIRE(THIS_CALL, distribution, "the distribution");
    *runtime.api_driver_caller() = THIS_CALL.caller;
    cudaError_t error = runtime.cudaFree(distribution);
    *runtime.api_driver_caller() = NULL;
    return error ? CURAND_STATUS_NOT_INITIALIZED : CURAND_STATUS_SUCCESS;
}

LACKING(curandGeneratePoissonMethod)
LACKING(curandGetDirectionVectors32)
LACKING(curandGetDirectionVectors64)
LACKING(curandGetScrambleConstants32)
LACKING(curandGetScrambleConstants64)
LACKING(curandMakeMTGP32Constants)
LACKING(curandMakeMTGP32KernelState)
