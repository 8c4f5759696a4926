// The simulated devices, and the options of the process that uses them. Every host-side function of
// src/sim may be called from any host thread, and starts the device if need be.
#ifndef CUSIM_SIM_DEVICE_DEVICE_H
#define CUSIM_SIM_DEVICE_DEVICE_H

#include "abi/limits.h"
#include "abi/status.h"
#include "cusim/abi.h"
#include "settings/options.h"

#include <sys/queue.h>

// What varies with the compute capability.
typedef struct Architecture {
    unsigned version; // 90 for 9.0
    unsigned threads_per_multiprocessor;
    unsigned blocks_per_multiprocessor;
    unsigned shared_per_multiprocessor;
    unsigned shared_per_block_opt_in;
    unsigned shared_reserved_per_block;
} Architecture;

// The percentage of a multiprocessor's shared memory that is not to be given over to its cache.
enum { WHOLE_CARVEOUT = 100 };

// What a program may set. After the limits come those that tune a GPU and change no result, which
// are kept only to be read back.
typedef enum DeviceSetting {
    LIMIT_STACK,
    LIMIT_PRINTF_BUFFER,
    LIMIT_HEAP,
    SETTING_SYNC_DEPTH,
    SETTING_PENDING_LAUNCHES,
    SETTING_FETCH_GRANULARITY,
    SETTING_PERSISTING_CACHE,
    SETTING_FLAGS,
    SETTING_CACHE_CONFIG,
    SETTING_COUNT
} DeviceSetting;

// Of what graphs allocate, in bytes, as of the work that has been queued.
typedef struct GraphFootprint {
    size_t outstanding;
    size_t held; // the most that was outstanding since the last trim
    size_t used_high, reserved_high;
} GraphFootprint;

// The workers, the queue's lock and the map of addresses are the process's, and not here.
// So that waiting for many streams costs only as much as those that have had new work.
typedef struct StreamGroup {
    struct Task *gathered;          // follows their work, and that of destroyed ones
    LIST_HEAD(, StreamState) ahead; // those that have had more since
} StreamGroup;

typedef struct Device {
    unsigned number; // its ordinal, by which the program knows it
    // Its place in the machine, which all processes agree on. Set by the first call, if it is
    // visible.
    unsigned installed;
    _Atomic bool is_visible;
    _Atomic unsigned version; // the highest that a loaded object was built for with -arch, or 0
    _Atomic size_t settings[SETTING_COUNT];
    _Atomic bool is_fixed[LIMIT_HEAP + 1]; // by a kernel that uses what the limit is for
    // The first kernel fault since the last reset. It is sticky: later work is dropped, not run.
    _Atomic Status fault;
    // One that a reset cleared, and a return address in the code that asked, until it is reported.
    _Atomic Status cleared_fault;
    const void *_Atomic cleared_by;

    // Each of these belongs to the module that is named, under its lock.
    size_t allocated_bytes, heap_bytes; // memory
    struct StreamState *default_stream; // stream
    struct Task *serializer;            // likewise; all new work follows it
    LIST_HEAD(, StreamState) streams;   // likewise
    StreamGroup groups[2];              // likewise; the blocking streams, and the others
    GraphFootprint graph_footprint;     // graph_memory
    struct Pool *pools, *current_pool;  // the runtime API's mempool
} Device;

// A bit for each, by its number.
typedef unsigned DeviceSet;

static inline DeviceSet device_bit(const Device *device) {
    return 1u << device->number;
}

DeviceSet devices_all(void);
bool devices_are_several(void);

Device *device_at(unsigned number);
Device *device_installed_as(unsigned installed); // null unless it is visible

#define FOR_EACH_DEVICE(device, set)                         \
    for (DeviceSet left_ = (set); left_; left_ &= left_ - 1) \
        for (Device *device = device_at((unsigned)__builtin_ctz(left_)); device; (device) = NULL)

// The one that the calling host thread's calls go to: that of its context, or else the first.
Device *device_current(void);

// Makes a debugger show this device's copies of variables; see CusimCopies.
void device_show_to_debugger(const Device *device);
extern _Atomic uint64_t device_shown_to_debugger;

// The driver API's contexts are, here, only the owners of memory and streams. Each round of
// CUSIM_MAX_DEVICES numbers has one for each device, and the first round has the primary ones.
typedef unsigned ContextId;
enum { NO_CONTEXT };

static inline ContextId context_primary(unsigned device) {
    return device + 1;
}

static inline bool context_is_primary(ContextId context) {
    return context != NO_CONTEXT && context <= CUSIM_MAX_DEVICES;
}

static inline unsigned context_device(ContextId context) {
    return context == NO_CONTEXT ? 0 : (context - 1) % CUSIM_MAX_DEVICES;
}

// The calling host thread's current one.
ContextId *device_thread_context(void);

// Makes the device current for a call that names it. Returns the context to go back to.
ContextId device_visit(unsigned number);

// With `workers` resolved to a count. A bad variable ends the process with EXIT_USAGE.
const Options *device_options(void);
// Reads them without starting the device. Ends the process if one is bad.
void device_read_options(Options *read);

// What the layers above do at these moments. host/process.c sets them before anything else runs.
typedef struct DeviceHooks {
    void (*first_use)(void);
    void (*host_waits)(void); // again and again, holding no lock
} DeviceHooks;

extern DeviceHooks device_hooks;

// Comes before any use of the device. False in the child of a process that had used it, whose
// threads did not come along.
bool device_claim(void);
bool device_was_forked(void);

Architecture device_architecture(const Device *device);

// What a block that asks for so much shared memory is given, without what the system reserves.
size_t device_round_shared(const Device *device, size_t bytes);

// How many such blocks one multiprocessor holds at once; 0 if not even one fits.
unsigned device_blocks_per_multiprocessor(const Device *device, unsigned threads,
                                          size_t shared_bytes, unsigned carveout);

Status device_set(Device *device, DeviceSetting setting, size_t value);
// Until the next reset, device_set refuses to change it.
void device_fix_limit(Device *device, DeviceSetting limit);
void device_set_fault(Device *device, Status status);

// Comes before a launch or an allocation. Reports one that a GPU would refuse, since only a reset
// lies between it and a fault.
void device_note_new_work(Device *device);

// Of the settings and the fault.
void device_restore_defaults(Device *device);

size_t device_memory_capacity(void);

bool device_is_under_debugger(void);

// Notices one that has attached since the program began.
void device_look_for_debugger(void);

// How many the process may use. Known once the options are.
unsigned device_cores(void);

#endif
