#include "sim/device/device.h"

#include "base/pages.h"
#include "base/procfs.h"
#include "sim/device/listener.h"
#include "sim/report/report.h"
#include "sim/report/symbolize.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

enum { KIB = 1024, DEFAULT_ARCHITECTURE = 90, MAX_SYNC_DEPTH = 24 };

// From the technical specifications in NVIDIA's programming guide, in order of version. A version
// that is not listed has the limits of the one before it.
static const Architecture architectures[] = {
    {20, 1536, 8, 48 * KIB, 48 * KIB, 0},       {30, 2048, 16, 48 * KIB, 48 * KIB, 0},
    {37, 2048, 16, 112 * KIB, 48 * KIB, 0},     {50, 2048, 32, 64 * KIB, 48 * KIB, 0},
    {52, 2048, 32, 96 * KIB, 48 * KIB, 0},      {53, 2048, 32, 64 * KIB, 48 * KIB, 0},
    {61, 2048, 32, 96 * KIB, 48 * KIB, 0},      {62, 2048, 32, 64 * KIB, 48 * KIB, 0},
    {70, 2048, 32, 96 * KIB, 96 * KIB, 0},      {75, 1024, 16, 64 * KIB, 64 * KIB, 0},
    {80, 2048, 32, 164 * KIB, 163 * KIB, KIB},  {86, 1536, 16, 100 * KIB, 99 * KIB, KIB},
    {87, 1536, 16, 164 * KIB, 163 * KIB, KIB},  {88, 1536, 16, 100 * KIB, 99 * KIB, KIB},
    {89, 1536, 24, 100 * KIB, 99 * KIB, KIB},   {90, 2048, 32, 228 * KIB, 227 * KIB, KIB},
    {110, 1536, 24, 228 * KIB, 227 * KIB, KIB}, {120, 1536, 24, 100 * KIB, 99 * KIB, KIB},
};

#define DEFAULT_SETTINGS                   \
    {                                      \
        [LIMIT_STACK] = KIB,               \
        [LIMIT_PRINTF_BUFFER] = 1 << 20,   \
        [LIMIT_HEAP] = 8 << 20,            \
        [SETTING_SYNC_DEPTH] = 2,          \
        [SETTING_PENDING_LAUNCHES] = 2048, \
        [SETTING_FETCH_GRANULARITY] = 64}

static Options options;
static _Atomic bool under_debugger;
static unsigned cores;
static _Atomic bool forked;

DeviceHooks device_hooks;
_Atomic uint64_t device_shown_to_debugger = offsetof(CusimCopies, on);

static unsigned usable_cores(void) {
    cpu_set_t allowed;
    long count = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                     ? CPU_COUNT(&allowed)
                     : sysconf(_SC_NPROCESSORS_ONLN);
    return count > 0 ? (unsigned)count : 1;
}

DeviceSet devices_all(void) {
    return (1u << device_options()->devices) - 1;
}

bool devices_are_several(void) {
    return device_options()->devices > 1;
}

Device *device_at(unsigned number) {
#define DEVICE(number) {number, .settings = DEFAULT_SETTINGS}
    static Device devices[] = {DEVICE(0), DEVICE(1), DEVICE(2), DEVICE(3),
                               DEVICE(4), DEVICE(5), DEVICE(6), DEVICE(7)};
    _Static_assert(sizeof devices / sizeof *devices == CUSIM_MAX_DEVICES, "one for each");
    return &devices[number];
}

Device *device_installed_as(unsigned installed) {
    FOR_EACH_DEVICE(device, devices_all())
        if (device->is_visible && device->installed == installed)
            return device;
    return NULL;
}

Device *device_current(void) {
    return device_at(context_device(*device_thread_context()));
}

void device_show_to_debugger(const Device *device) {
    if (under_debugger)
        device_shown_to_debugger = offsetof(CusimCopies, on) + device->number * sizeof(void *);
}

ContextId *device_thread_context(void) {
    static _Thread_local ContextId current;
    return &current;
}

ContextId device_visit(unsigned number) {
    ContextId *current = device_thread_context(), before = *current;
    if (context_device(before) != number)
        *current = context_primary(number);
    return before;
}

void device_read_options(Options *read) {
    const OptionRow *bad = options_read(read);
    if (bad)
        report_fatal(EXIT_USAGE, "%s is '%s'; expected %s%s", bad->variable, getenv(bad->variable),
                     bad->expected, read->hint);
}

static void start(void) {
    options_warn_of_misspelt_variables();
    device_read_options(&options);
    listeners_start(&options);
    cores = usable_cores();
    if (!options.workers)
        options.workers = cores;
    under_debugger = procfs_has_debugger();
    // Only threads that take turns can be stepped while the debugger holds the others.
    options.seeded |= under_debugger && options.engine == ENGINE_AUTO;
}

static void ensure_started(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
}

const Options *device_options(void) {
    ensure_started();
    return &options;
}

bool device_is_under_debugger(void) {
    ensure_started();
    return under_debugger;
}

void device_look_for_debugger(void) {
    if (!device_is_under_debugger() && procfs_has_debugger())
        under_debugger = true;
}

static void note_fork(void) {
    forked = true;
}

static void claim(void) {
    ensure_started();
    pthread_atfork(NULL, NULL, note_fork);
    device_hooks.first_use();
}

bool device_claim(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, claim);
    return !forked;
}

bool device_was_forked(void) {
    return forked;
}

Architecture device_architecture(const Device *device) {
    unsigned version = device->version, chosen = device_options()->architecture;
    if (version < chosen)
        version = chosen;
    if (!version)
        version = DEFAULT_ARCHITECTURE;
    size_t row = sizeof architectures / sizeof *architectures - 1;
    while (row > 0 && architectures[row].version > version)
        row--;
    Architecture architecture = architectures[row];
    architecture.version = version;
    return architecture;
}

size_t device_round_shared(const Device *device, size_t bytes) {
    unsigned version = device_architecture(device).version;
    return round_up(bytes, version >= 30 && version < 80 ? 256 : 128);
}

// From compute capability 7.0 on, shared memory is carved out of the cache, in the least of a few
// sizes that meets the preference and holds one block. They are those of cuda_occupancy.h.
static size_t carve_out(Architecture architecture, unsigned percent, size_t one_block) {
    static const size_t kibibytes[] = {0, 8, 16, 32, 64, 100, 132, 164, 196};
    size_t whole = architecture.shared_per_multiprocessor, wanted = whole * percent / 100;
    size_t least = architecture.version == 75 ? 32 * KIB : 0;
    for (size_t i = 0; architecture.version >= 70 && i < sizeof kibibytes / sizeof *kibibytes;
         i++) {
        size_t size = kibibytes[i] * KIB;
        if (size >= wanted && size >= one_block && size >= least && size < whole)
            return size;
    }
    return whole;
}

unsigned device_blocks_per_multiprocessor(const Device *device, unsigned threads,
                                          size_t shared_bytes, unsigned carveout) {
    Architecture architecture = device_architecture(device);
    if (!threads || threads > MAX_BLOCK_THREADS ||
        shared_bytes > architecture.shared_per_block_opt_in)
        return 0;
    unsigned warps = (threads + WARP_SIZE - 1) / WARP_SIZE;
    size_t blocks = architecture.threads_per_multiprocessor / WARP_SIZE / warps;
    if (blocks > architecture.blocks_per_multiprocessor)
        blocks = architecture.blocks_per_multiprocessor;
    size_t shared =
        device_round_shared(device, shared_bytes) + architecture.shared_reserved_per_block;
    size_t available = carve_out(architecture, carveout, shared);
    if (shared * blocks > available)
        blocks = available / shared;
    return (unsigned)blocks;
}

size_t device_memory_capacity(void) {
    static _Atomic size_t capacity;
    if (!capacity)
        capacity = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
    return capacity;
}

Status device_set(Device *device, DeviceSetting setting, size_t value) {
    if ((setting == LIMIT_STACK && value > MAX_LOCAL_BYTES) ||
        (setting == SETTING_SYNC_DEPTH && value > MAX_SYNC_DEPTH) ||
        (setting <= LIMIT_HEAP && device->is_fixed[setting]))
        return STATUS_INVALID_VALUE;
    if (setting <= LIMIT_HEAP && value > device_memory_capacity())
        return STATUS_OUT_OF_MEMORY;
    device->settings[setting] = value;
    return STATUS_OK;
}

void device_fix_limit(Device *device, DeviceSetting limit) {
    // Workers would otherwise fight over the line, which they all read.
    if (!device->is_fixed[limit])
        device->is_fixed[limit] = true;
}

// The simulated device does recover, so that one run can show several faults. Whether a GPU does
// after a failed assert is not known: NVIDIA's header says no, and its programming guide yes.
__attribute__((cold, noinline)) static void report_recovery(const Device *device, Status fault) {
    bool unsure = fault == STATUS_ASSERT;
    Finding finding = {.severity = unsure ? SEVERITY_WARNING : SEVERITY_ERROR,
                       .kind = KIND_USE_AFTER_FAULT};
    finding_add(&finding, symbolize_call(device->cleared_by),
                "the device is used again after a kernel failed with error %d", (int)fault);
    finding_add(&finding, NULL,
                "on a GPU, cudaDeviceReset %s not clear that error; a new process does",
                unsure ? "may" : "does");
    finding_report(&finding);
}

void device_note_new_work(Device *device) {
    Status fault =
        device->cleared_fault ? atomic_exchange(&device->cleared_fault, STATUS_OK) : STATUS_OK;
    if (fault)
        report_recovery(device, fault);
}

void device_set_fault(Device *device, Status status) {
    Status none = STATUS_OK;
    atomic_compare_exchange_strong(&device->fault, &none, status);
}

void device_restore_defaults(Device *device) {
    static const size_t defaults[SETTING_COUNT] = DEFAULT_SETTINGS;
    for (int setting = 0; setting < SETTING_COUNT; setting++)
        device->settings[setting] = defaults[setting];
    device->is_fixed[LIMIT_PRINTF_BUFFER] = device->is_fixed[LIMIT_HEAP] = false;
    device->fault = STATUS_OK;
}

unsigned device_cores(void) {
    return cores;
}
