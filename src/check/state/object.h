// An object is what a pointer may touch: an allocation, a variable, a block's copy of a shared
// variable, or a local. It carries the shadows of its bytes. Records are recycled but never freed,
// so a cached pointer to one is always safe to test: a dead one has size 0.
#ifndef CUSIM_CHECK_STATE_OBJECT_H
#define CUSIM_CHECK_STATE_OBJECT_H

#include "abi/check_abi.h"
#include "base/span.h"
#include "check/report/backtrace.h"
#include "check/state/cell.h"
#include "sim/memory/memory.h"

#include <sys/queue.h>

typedef enum ObjectKind {
    OBJECT_ALLOCATION,
    OBJECT_VARIABLE,
    OBJECT_SHARED,
    OBJECT_LOCAL,
    OBJECT_BUILT_IN,
} ObjectKind;

typedef struct History {
    Backtrace made, freed;
} History;

// Bytes that no transfer races for with the launch whose first block this is.
typedef struct Clearing {
    uint32_t launch;
    Span span;
} Clearing;

typedef struct Object {
    Span span; // as it was when alive
    uintptr_t base;
    _Atomic size_t size;
    char *bytes; // where the checker may touch them
    // Taints with their lowest bit flipped, so that fresh pages say "unwritten". Null while every
    // byte is defined.
    uint8_t *taints;
    Cell *cells; // one for each aligned word; null if it cannot be raced on
    ObjectKind kind;
    bool read_only, shadowed, has_lists;
    bool starts_defined, always_defined;
    bool is_constant;            // it is __constant__, and not just const
    bool was_discarded;          // by the host, while it was registered
    bool is_private;             // shared memory that no other block can reach
    const struct Thread *thread; // of a local
    struct CheckedBlock *owner;  // of shared memory
    struct Transfer *transfers[2], *last_transfers[2]; // see race/transfer_set.h
    uint32_t transfer_count;    // of those to or from it that are not settled
    _Atomic uint32_t logged[2]; // reads and writes; see race/host_log.h
    uint32_t claim_count;       // of asynchronous copies; see race/copies.h
    uint32_t promised_in; // the launch, by its first block, in which check/promises must see it

    MemoryKind memory;
    const char *name;
    const CusimSite *declared;
    History *history;
    Clearing clearings[2]; // for reads and for writes
    size_t taint_capacity;
    void *screen; // see screen/shadow.h
    size_t screen_size;
    // Null until a byte is partly defined. They count only where a taint names an origin.
    uint8_t *known_bits;
    size_t known_capacity;
    struct TaintOrigin *origins; // see validity/origins.h
    uint32_t origin_count;
    struct Object *next;
    TAILQ_ENTRY(Object) link;
} Object;

static inline size_t object_size(const Object *object) {
    return __atomic_load_n((const size_t *)&object->size, __ATOMIC_RELAXED);
}

static inline size_t object_extent(const Object *object) {
    return object->span.last - object->span.first + 1;
}

static inline bool object_holds(const Object *object, uintptr_t address, size_t size) {
    size_t offset = address - object->base, limit = object_size(object);
    return offset < limit && size <= limit - offset;
}

static inline bool object_is_global(const Object *object) {
    return object->kind <= OBJECT_VARIABLE;
}

// Allocations and variables. The first two may be called from any thread.
void objects_add(const Allocation *allocation);
void objects_remove(const Allocation *allocation);

// The one, live or lately freed, that holds `address`.
Object *objects_find(uintptr_t address);
Object *objects_find_in(Span span); // any that overlaps it

// The rest are for the task whose turn it is.

void objects_note_export(const Allocation *allocation);

// Gives it the shadows that kernels need, if it is alive and has none yet.
void object_prepare(Object *object);
void object_make_taints(Object *object);
void *object_make_screen(Object *object, size_t size); // zeroed
void object_drop_screen(Object *object);
void object_set_known_bits(Object *object, size_t offset, size_t size, uint64_t known);
void object_define_all(Object *object);
void objects_free_dead_shadows(void);
void objects_visit_live(void (*visit)(Object *object, void *context), void *context);

#endif
