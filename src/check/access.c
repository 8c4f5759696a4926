// Every memory access of checked code comes here, to be judged and then made.
#include "check/access.h"

#include "check/promises/aliasing.h"
#include "check/promises/cached.h"
#include "check/promises/escapes.h"
#include "check/race/copies.h"
#include "check/race/places.h"
#include "check/race/race_quick.h"
#include "check/race/signals.h"
#include "check/race/transfers.h"
#include "check/state/describe.h"
#include "check/validity/locate.h"
#include "check/validity/undefined.h"
#include "intrinsics/atomic.h"
#include "sim/kernel/fault.h"
#include "sim/ops/atomics.h"

uint64_t cusim_check_passed[CUSIM_PASSED_WORDS];

// The checker's own frames must not be the ones to run out of stack.
static inline Thread *enter(const CusimAccess *access) {
    Thread *self = current_thread;
    if (UNLIKELY(thread_stack_is_low(self))) {
        self->site = &access->site;
        fault_raise_stack_overflow(self);
    }
    return self;
}

uint64_t cusim_check_misaligned(CusimAccess *place, uint64_t remainder) {
    const Thread *self = current_thread;
    Finding finding = {.kind = KIND_MISALIGNED};
    if (describe_is_repeat(self, finding.kind, &place->site))
        return 0;
    finding_add(&finding, &place->site, MISALIGNED_ACCESS, "access at", (unsigned)remainder,
                place->alignment, thread_name(self).text);
    describe_submit_in_kernel(self, &finding, NULL);
    return 0;
}

static inline bool is_promised(const Object *object, const Thread *self) {
    return object->promised_in && object->promised_in == checked_block(self)->launch->first_id;
}

static void check_promises(const Attempt *attempt, uint64_t base) {
    aliasing_check(attempt, base);
    if ((base & CUSIM_BASE_SPACE) == CUSIM_BASE_CACHED)
        attempt->access->flags |= CUSIM_ACCESS_CACHED;
    else if (!touch_writes(attempt->touch) || !is_promised(attempt->object, attempt->thread))
        return;
    cached_check(attempt);
}

// An access out of bounds is often misaligned too, and that is then beside the point.
static inline Object *admit(Thread *self, CusimAccess *access, uint64_t base, void *address,
                            size_t size, bool writes) {
    if (UNLIKELY(escapes_exist) && escapes_refuse(self, access, base, writes))
        return NULL;
    Object *object = locate(self, access, base, (uintptr_t)address, size, writes);
    if (UNLIKELY(!object || base & CUSIM_BASE_EXCUSED))
        return object;
    uintptr_t remainder = (uintptr_t)address & (access->alignment - 1u);
    if (UNLIKELY(remainder))
        cusim_check_misaligned(access, remainder);
    if (UNLIKELY(base & CUSIM_BASE_CALL || (base & CUSIM_BASE_SPACE) == CUSIM_BASE_CACHED ||
                 is_promised(object, self)))
        check_promises(&(Attempt){self, access, object, (uintptr_t)address, size,
                                  .touch = writes ? TOUCH_WRITE : TOUCH_READ},
                       base);
    return object;
}

static inline char *bytes_at(const Object *object, const void *address) {
    return object->bytes + ((uintptr_t)address - object->base);
}

static inline void watch(const Attempt *attempt) {
    const CheckedLaunch *launch = checked_block(attempt->thread)->launch;
    if (!attempt->object->cells || !launch->watches_races)
        return;
    if (UNLIKELY(attempt->object->transfer_count))
        transfers_check_access(attempt);
    if (UNLIKELY(attempt->object->claim_count))
        copies_check_access(attempt);
    race_check(attempt);
}

Object *access_admit(Thread *self, CusimAccess *access, uint64_t base, void *address, size_t size,
                     bool writes) {
    return admit(self, access, base, address, size, writes);
}

void access_watch(const Attempt *attempt) {
    watch(attempt);
}

// Shared memory belongs to one cluster, and its addresses later to another.
static CusimScope scope_within(const Object *object, CusimScope scope) {
    return object_is_global(object) || scope == CUSIM_SCOPE_BLOCK ? scope : CUSIM_SCOPE_CLUSTER;
}

static void note_signal(const Thread *self, CusimAccess *access, const Object *object,
                        uintptr_t address, bool sets) {
    if (object_is_global(object))
        signals_note(self, access, address, sets);
}

// Other threads run meanwhile, and may free the object; then the caller finds that out.
static Object *wait_for_volatile(Thread *self, CusimAccess *access, uint64_t base, void *address,
                                 Object *object, bool writes) {
    if (object->kind == OBJECT_LOCAL)
        return object;
    uint32_t callers = place_callers();
    if (writes || access->flags & (CUSIM_ACCESS_POLLED | CUSIM_ACCESS_TESTED | CUSIM_ACCESS_ATOMIC))
        note_signal(self, access, object, (uintptr_t)address, writes);
    if (!(access->flags & CUSIM_ACCESS_CONTINUES))
        (writes ? cusim_abi_volatile_store
                : cusim_abi_volatile_load)(&access->site, bytes_at(object, address), access->size);
    cusim_check_passed[CUSIM_PASSED_CALLERS] = callers;
    object = locate(self, access, base, (uintptr_t)address, access->size, writes);
    if (object)
        (writes ? order_publish : order_observe)(self, (uintptr_t)address,
                                                 scope_within(object, CUSIM_SCOPE_SYSTEM), false);
    return object;
}

static Touch volatile_read_touch(const CusimAccess *access) {
    if (access->flags & (CUSIM_ACCESS_POLLED | CUSIM_ACCESS_ATOMIC))
        return TOUCH_ATOMIC_READ;
    return access->flags & CUSIM_ACCESS_TESTED ? TOUCH_VOLATILE_TEST : TOUCH_VOLATILE_READ;
}

__attribute__((noinline)) static CusimLoaded load_carefully(CusimAccess *access, uint64_t base,
                                                            void *address) {
    Thread *self = enter(access);
    size_t size = access->size;
    Object *object = admit(self, access, base, address, size, false);
    Touch touch = TOUCH_READ;
    if (UNLIKELY(access->flags & CUSIM_ACCESS_VOLATILE) && object) {
        object = wait_for_volatile(self, access, base, address, object, false);
        touch = volatile_read_touch(access);
    }
    if (UNLIKELY(!object))
        return (CusimLoaded){0, undefined_refusal(self, size)};
    if (UNLIKELY(escapes_exist))
        escapes_note_load(self, (uintptr_t)address, bytes_at(object, address), size);
    bool observes = touch == TOUCH_ATOMIC_READ;
    if (UNLIKELY(access->flags & CUSIM_ACCESS_GUESS))
        touch = TOUCH_ATOMIC_READ;
    if (!(access->flags & CUSIM_ACCESS_DISCARDED) && !(base & CUSIM_BASE_EXCUSED))
        watch(&(Attempt){self, access, object, (uintptr_t)address, size, touch,
                         .observes = observes});
    return (CusimLoaded){word_read(bytes_at(object, address), size),
                         undefined_load(self, access, object, (uintptr_t)address, size)};
}

__attribute__((noinline)) static void
store_carefully(CusimAccess *access, uint64_t base, void *address, uint64_t value, uint64_t taint) {
    Thread *self = enter(access);
    size_t size = access->size;
    Object *object = admit(self, access, base, address, size, true);
    Touch touch = TOUCH_WRITE;
    if (UNLIKELY(access->flags & CUSIM_ACCESS_VOLATILE) && object) {
        object = wait_for_volatile(self, access, base, address, object, true);
        touch = access->flags & CUSIM_ACCESS_ATOMIC ? TOUCH_ATOMIC_WRITE : TOUCH_VOLATILE_WRITE;
    }
    if (UNLIKELY(!object))
        return;
    if (size == sizeof(void *))
        escapes_note_store(self, access, object, (uintptr_t)address, (const char *)&value, size);
    if (!(base & CUSIM_BASE_EXCUSED))
        watch(&(Attempt){self, access, object, (uintptr_t)address, size, touch,
                         .value = (const char *)&value});
    undefined_store(self, access, object, (uintptr_t)address, size, taint);
    word_write(bytes_at(object, address), value, size);
}

// Whether this is a plain access to a whole word of the object that it touched last, of which there
// is nothing to report; if so it has been recorded. That is most accesses.
__attribute__((always_inline)) static inline bool is_routine(const CusimAccess *access,
                                                             uint64_t base, uintptr_t address,
                                                             bool writes, uint32_t value) {
    const Object *object = access->object;
    if (access->size != WORD_SIZE ||
        (access->flags & (CUSIM_ACCESS_VOLATILE | CUSIM_ACCESS_GUESS | CUSIM_ACCESS_DISCARDED |
                          CUSIM_ACCESS_CACHED)) ||
        address % WORD_SIZE || !locate_is_cached(access, base, address, WORD_SIZE, writes))
        return false;
    if (UNLIKELY(is_promised(object, current_thread)))
        return false;
    if (!object->cells)
        return true;
    const Thread *self = current_thread;
    const CheckedBlock *block = checked_block(self);
    Cell *cell = cell_at(object, address);
    bool shared = object->is_private;
    return transfers_are_clear(object, block->launch, address, WORD_SIZE, writes) &&
           !object->claim_count && place_is_current(access) && block->launch->watches_races &&
           (writes
                ? race_quick_write(cell, block, rank_of(self), access->number, shared,
                                   word_read(object->bytes + (address - object->base), WORD_SIZE) !=
                                       value)
                : race_quick_join(cell, block, rank_of(self), access->number, TOUCH_READ, shared));
}

CusimLoaded cusim_check_load(CusimAccess *access, uint64_t base, void *address) {
    if (!is_routine(access, base, (uintptr_t)address, false, 0))
        return load_carefully(access, base, address);
    const Object *object = access->object;
    return (CusimLoaded){
        word_read(bytes_at(object, address), WORD_SIZE),
        undefined_load(current_thread, access, object, (uintptr_t)address, WORD_SIZE)};
}

void cusim_check_store(CusimAccess *access, uint64_t base, void *address, uint64_t value,
                       uint64_t taint) {
    if (!is_routine(access, base, (uintptr_t)address, true, (uint32_t)value)) {
        store_carefully(access, base, address, value, taint);
        return;
    }
    Object *object = access->object;
    undefined_store(current_thread, access, object, (uintptr_t)address, WORD_SIZE, taint);
    word_write(bytes_at(object, address), value, WORD_SIZE);
}

// Judges an atomic that has been made on a word or less, and returns the shadow of its old value.
static inline CusimShadow judge_atomic(Thread *self, CusimAccess *access, Object *object,
                                       uintptr_t at, uint32_t how, bool writes, uint64_t old,
                                       uint64_t operand, uint64_t taint) {
    CusimAtomicOp op = (CusimAtomicOp)(how & 0xff);
    CusimOrder order = (CusimOrder)(how >> 24);
    size_t size = atomic_type_size((CusimAtomicType)(how >> 8 & 0xff));
    bool reads = op != CUSIM_ATOMIC_STORE;
    CusimScope scope = (CusimScope)(how >> 16 & 0xff);
    if (UNLIKELY(scope == CUSIM_SCOPE_CLUSTER))
        access->flags |= CUSIM_ACCESS_CLUSTER;
    bool narrow =
        scope == CUSIM_SCOPE_BLOCK || (scope == CUSIM_SCOPE_CLUSTER && object_is_global(object));
    bool both = order >= CUSIM_ORDER_ACQUIRE_RELEASE;
    Touch touch = writes ? (narrow ? TOUCH_BLOCK_ATOMIC_WRITE : TOUCH_ATOMIC_WRITE)
                         : (narrow ? TOUCH_BLOCK_ATOMIC_READ : TOUCH_ATOMIC_READ);
    // A thread that throws the old value away learns nothing from it.
    bool observes = reads && (access->flags & CUSIM_ACCESS_USED);
    bool acquires = both || order == CUSIM_ORDER_ACQUIRE;
    // A wait at an mbarrier that fails has shown nothing.
    bool fails = op == CUSIM_ATOMIC_LOAD && (uintptr_t)self->carrier->polls.mbarrier == at;
    if (!fails && (observes || (reads && acquires)))
        order_observe(self, at, scope_within(object, scope), acquires);
    if (observes)
        note_signal(self, access, object, at, false);
    if (writes)
        note_signal(self, access, object, at, true);
    watch(&(Attempt){self, access, object, at, size, touch, observes, .value = (const char *)&old});
    if (writes)
        order_publish(self, at, scope_within(object, scope), both || order == CUSIM_ORDER_RELEASE);

    return undefined_atomic(self, access, object, at,
                            &(AtomicDeed){how, size, writes, old, operand, taint});
}

CusimLoaded cusim_check_atomic(CusimAccess *access, uint64_t base, void *address, uint32_t how,
                               uint64_t operand, uint64_t expected, uint64_t taint) {
    Thread *self = thread_enter(&access->site);
    CusimAtomicOp op = (CusimAtomicOp)(how & 0xff);
    size_t size = atomic_type_size((CusimAtomicType)(how >> 8 & 0xff));
    access->size = access->alignment = (uint16_t)size;
    uintptr_t at = (uintptr_t)address;
    Object *object = admit(self, access, base, address, size, op != CUSIM_ATOMIC_LOAD);
    // It must still count as a poll, or a lock at a bad address would hang.
    if (UNLIKELY(!object || at % size)) {
        atomics_conclude(self, address, operand, (AtomicOutcome){0});
        return (CusimLoaded){0, undefined_refusal(self, size)};
    }
    AtomicOutcome outcome = atomics_update(self, how, bytes_at(object, address), operand, expected);
    bool writes = op == CUSIM_ATOMIC_COMPARE_SWAP ? outcome.old == (expected & low_bytes(size))
                                                  : op != CUSIM_ATOMIC_LOAD;
    CusimShadow old =
        judge_atomic(self, access, object, at, how, writes, outcome.old, operand, taint);
    atomics_conclude(self, address, operand, outcome);
    cusim_check_known_bits = old.known;
    return (CusimLoaded){outcome.old, old.taint};
}

void cusim_check_atomic_wide(CusimAccess *access, uint64_t base, void *address, uint32_t how,
                             void *value, const void *expected) {
    enum { HALF = 8, SIZE = 16 };
    Thread *self = thread_enter(&access->site);
    CusimAtomicOp op = (CusimAtomicOp)(how & 0xff);
    access->size = access->alignment = SIZE;
    uintptr_t at = (uintptr_t)address;
    Object *object = admit(self, access, base, address, SIZE, op != CUSIM_ATOMIC_LOAD);
    AtomicOutcome outcome = {0};
    if (object && at % SIZE == 0) {
        outcome = atomics_update_wide(how, bytes_at(object, address), value, expected);
        bool writes = op == CUSIM_ATOMIC_COMPARE_SWAP ? memcmp(value, expected, SIZE) == 0
                                                      : op != CUSIM_ATOMIC_LOAD;
        how = (how & ~0xff00u) | CUSIM_ATOMIC(0, CUSIM_TYPE_U64, 0, 0);
        for (size_t half = 0; half < SIZE; half += HALF)
            judge_atomic(self, access, object, at + half, how, writes,
                         word_read((char *)value + half, HALF), 0, 0);
    } else {
        memset(value, 0, SIZE);
    }
    atomics_conclude(self, address, word_read(expected, HALF), outcome);
}

static void write_block(Thread *self, CusimAccess *access, Object *object, char *address,
                        uint8_t byte, size_t size) {
    char pattern[64];
    memset(pattern, byte, sizeof pattern);
    for (size_t done = 0; done < size; done += sizeof pattern)
        watch(&(Attempt){self, access, object, (uintptr_t)address + done,
                         size - done < sizeof pattern ? size - done : sizeof pattern, TOUCH_WRITE,
                         .value = pattern});
    undefined_copy(self, access, object, (uintptr_t)address, NULL, NULL, 0, size);
    memset(bytes_at(object, address), byte, size);
}

void cusim_check_copy(CusimAccess *write, uint64_t to_base, void *to, CusimAccess *read,
                      uint64_t from_base, void *from, uint64_t size) {
    Thread *self = enter(write);
    if (!size)
        return;
    Object *source = from_base ? admit(self, read, from_base, from, size, false) : NULL;
    Object *target = to_base ? admit(self, write, to_base, to, size, true) : NULL;
    if (source && UNLIKELY(escapes_exist))
        escapes_note_load(self, (uintptr_t)from, bytes_at(source, from), size);
    if (source && !(from_base & CUSIM_BASE_EXCUSED))
        watch(&(Attempt){self, read, source, (uintptr_t)from, size, .touch = TOUCH_READ});
    if (to_base && !target)
        return;
    if (from_base && !source) {
        if (target) {
            write_block(self, write, target, to, 0, size);
            undefined_store_refusal(self, write, target, (uintptr_t)to, size);
        } else {
            memset(to, 0, size);
        }
        return;
    }
    const char *bytes = source ? bytes_at(source, from) : from;
    if (target)
        escapes_note_store(self, write, target, (uintptr_t)to, bytes, size);
    if (target && !(to_base & CUSIM_BASE_EXCUSED))
        watch(&(Attempt){self, write, target, (uintptr_t)to, size, TOUCH_WRITE, .value = bytes});
    undefined_copy(self, write, target, (uintptr_t)to, read, source, (uintptr_t)from, size);
    memmove(target ? bytes_at(target, to) : to, bytes, size);
}

// A copy whose source is bad brings zeros. Taints move at once, so that a read that comes too soon
// is only a race.
void cusim_check_copy_start(CusimAccess *write, uint64_t to_base, void *to, CusimAccess *read,
                            uint64_t from_base, void *from, uint64_t size, uint64_t read_size,
                            void *mbarrier) {
    Thread *self = thread_enter(&write->site);
    CusimCopyKind kind = write->flags & CUSIM_ACCESS_BULK ? CUSIM_COPY_BULK : CUSIM_COPY_ELEMENT;
    write->size = read->size = (uint32_t)size;
    write->alignment = read->alignment = (uint16_t)CUSIM_COPY_ALIGNMENT(kind, size);
    Object *source = read_size ? admit(self, read, from_base, from, read_size, false) : NULL;
    Object *target = size ? admit(self, write, to_base, to, size, true) : NULL;
    read_size = source ? read_size : 0;
    undefined_copy(self, write, target, (uintptr_t)to, read, source, (uintptr_t)from, read_size);
    undefined_copy(self, write, target, (uintptr_t)to + read_size, NULL, NULL, 0, size - read_size);
    copies_start(self,
                 (CopyRequest){kind, target ? bytes_at(target, to) : NULL,
                               source ? bytes_at(source, from) : NULL, size, read_size, mbarrier,
                               NULL, NULL},
                 &(CopySides){{self, read, source, (uintptr_t)from, read_size, .touch = TOUCH_READ},
                              {self, write, target, (uintptr_t)to, size, .touch = TOUCH_WRITE}});
}

void cusim_check_fill(CusimAccess *access, uint64_t base, void *address, uint32_t byte,
                      uint64_t size) {
    Thread *self = enter(access);
    Object *object = size ? admit(self, access, base, address, size, true) : NULL;
    if (object)
        write_block(self, access, object, address, (uint8_t)byte, size);
}

void *cusim_check_enter(void) {
    return checked_thread(current_thread)->locals;
}

void cusim_check_local(CusimAccess *variable, void *address, uint64_t size) {
    locate_add_local(enter(variable), variable, address, size);
    memset(address, 0, size); // what the stack held differs from run to run
}

void cusim_check_parameter(CusimAccess *variable, void *address, uint64_t size) {
    Object *object = locate_add_local(enter(variable), variable, address, size);
    memset(object->taints, CUSIM_TAINT_UNWRITTEN, size);
}

void cusim_check_leave(void *mark) {
    locate_leave(checked_thread(current_thread), mark);
}
