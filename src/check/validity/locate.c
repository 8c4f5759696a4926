#include "check/validity/locate.h"

#include "base/pages.h"
#include "check/race/absent_blocks.h"
#include "check/state/describe.h"
#include "sim/kernel/cluster.h"
#include "sim/memory/host_guard.h"
#include "sim/memory/peers.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// A spare local keeps its room for taints. The newest is reused first, so that threads that run
// one after another find the same record in each access's cache.
static Object *spare_locals, *spare_shared;

static Object *take_from(Object **spares) {
    Object *object = *spares;
    if (!object)
        return report_unless_allocated(calloc(1, sizeof *object));
    *spares = object->next;
    return object;
}

static void give_back_first(Object **list, Object **spares) {
    Object *object = *list;
    *list = object->next;
    __atomic_store_n((size_t *)&object->size, 0, __ATOMIC_RELAXED);
    object->next = *spares;
    *spares = object;
}

static void place(Object *object, ObjectKind kind, char *address, size_t size,
                  const CusimSite *site) {
    object->span = span_of(address, size);
    object->base = (uintptr_t)address;
    __atomic_store_n((size_t *)&object->size, size, __ATOMIC_RELAXED);
    object->bytes = address;
    object->kind = kind;
    object->shadowed = true;
    object->promised_in = 0;
    object->declared = site;
    object->name = site && site->name && *site->name ? site->name : NULL;
}

Object *locate_add_local(Thread *thread, const CusimAccess *variable, void *address, size_t size) {
    Object *object = take_from(&spare_locals);
    place(object, OBJECT_LOCAL, address, size, &variable->site);
    object->thread = thread;
    if (size >= object->taint_capacity) {
        free(object->taints);
        object->taint_capacity = size + 64;
        object->taints = report_unless_allocated(malloc(object->taint_capacity));
    }
    memset(object->taints, 0, size);
    CheckedThread *checked = checked_thread(thread);
    object->next = checked->locals;
    checked->locals = object;
    checked_block(thread)->threads_have_locals = true;
    return object;
}

void locate_leave(CheckedThread *thread, const Object *mark) {
    while (thread->locals != mark)
        give_back_first(&thread->locals, &spare_locals);
}

// Threads that ended in mid-call did not leave their frames.
void locate_end_block(CheckedBlock *block) {
    for (uint32_t rank = 0;
         block->threads_have_locals && rank < block->launch->launch->block_threads; rank++)
        locate_leave(&block->threads[rank], NULL);
    block->threads_have_locals = false;
}

void locate_forget_shared(CheckedBlock *block) {
    while (block->shared)
        give_back_first(&block->shared, &spare_shared);
}

static Object *add_shared(CheckedBlock *block, size_t offset, size_t size, const CusimSite *site) {
    Object *object = take_from(&spare_shared);
    place(object, OBJECT_SHARED, block->block->shared + offset, size, site);
    object->taints = block->taints + offset;
    object->cells = block->cells + offset / WORD_SIZE;
    object->owner = block;
    object->is_private = block->launch->launch->cluster_blocks == 1;
    state_clear_shared(object);
    object->shadowed = block->block->live; // see absent_note_exit
    object->next = block->shared;
    return block->shared = object;
}

// Dynamic shared memory is an object even when the launch gave it no bytes.
static Object *find_shared(CheckedBlock *block, uintptr_t address) {
    for (Object *object = block->shared; object; object = object->next)
        if (address - object->base < object_size(object) || address == object->base)
            return object;
    const Launch *launch = block->launch->launch;
    size_t offset = address - (uintptr_t)block->block->shared;
    if (offset == launch->dynamic_offset ||
        offset - launch->dynamic_offset < launch->dynamic_shared)
        return add_shared(block, launch->dynamic_offset, launch->dynamic_shared, NULL);
    for (int bucket = 0; bucket < SHARED_BUCKETS; bucket++)
        for (const SharedEntry *entry = launch->shared_buckets[bucket]; entry; entry = entry->next)
            if (offset - entry->offset < entry->site->size)
                return add_shared(block, entry->offset, entry->site->size, &entry->site->site);
    return NULL;
}

static bool is_on_own_stack(const Thread *thread, uintptr_t address) {
    return address >= (uintptr_t)thread->carrier->stack_low &&
           address < (uintptr_t)thread->carrier->stack_high;
}

// The block of the thread's cluster in or near whose shared memory it lies, or null.
static const Block *find_window(const Thread *thread, uintptr_t address) {
    FOR_EACH_IN_CLUSTER(block, thread->block)
        if (address - ((uintptr_t)block->shared - SHARED_GUARD_SIZE) <
            SHARED_WINDOW_SIZE + 2 * SHARED_GUARD_SIZE)
            return block;
    return NULL;
}

// A kernel may pass threadIdx by reference. The address differs between pthreads.
static Object *find_built_in(uintptr_t address) {
    static Object object = {.read_only = true};
    CusimDim3 *const variables[] = {&cusim_threadIdx, &cusim_blockIdx, &cusim_blockDim,
                                    &cusim_gridDim};
    for (size_t i = 0; i < sizeof variables / sizeof(CusimDim3 *); i++) {
        if (address - (uintptr_t)variables[i] < sizeof(CusimDim3)) {
            place(&object, OBJECT_BUILT_IN, (char *)variables[i], sizeof(CusimDim3), NULL);
            object.memory = MEMORY_VARIABLE;
            return &object;
        }
    }
    return NULL;
}

// What a GPU's driver gives NVIDIA's cooperative groups; see CUSIM_GRID_WORKSPACE. Their own use of
// it is taken on trust.
static Object *find_workspace(const Thread *thread, uintptr_t address) {
    static Object of_grid = {.memory = MEMORY_VARIABLE}, of_block = {.memory = MEMORY_VARIABLE};
    Launch *launch = launch_of(thread);
    char *reserved = shared_origin(thread->block) + SHARED_WORKSPACE_ADDRESS;
    if (address - (uintptr_t)reserved < SHARED_WORKSPACE_SIZE) {
        place(&of_block, OBJECT_BUILT_IN, reserved, SHARED_WORKSPACE_SIZE, NULL);
        return &of_block;
    }
    if (address - (uintptr_t)launch->workspace >= sizeof launch->workspace)
        return NULL;
    place(&of_grid, OBJECT_VARIABLE, (char *)launch->workspace, sizeof launch->workspace, NULL);
    return &of_grid;
}

// It may be a freed one.
static Object *find(const Thread *thread, uintptr_t address) {
    if (is_on_own_stack(thread, address)) {
        Object *local = checked_thread(thread)->locals;
        while (local && address - local->base >= object_size(local))
            local = local->next;
        return local;
    }
    Object *object = find_workspace(thread, address);
    if (object)
        return object;
    const Block *holder = find_window(thread, address);
    if (holder)
        return find_shared(holder->note, address);
    object = find_built_in(address);
    return object ? object : objects_find(address);
}

Object *locate_holder(Thread *thread, uintptr_t address) {
    return find(thread, address);
}

void locate_report_if_defined(Thread *thread, const void *word, Finding *finding) {
    uintptr_t address = (uintptr_t)host_guard_as_known((char *)word);
    const Object *object = find(thread, address);
    for (size_t i = 0; object && object->taints && i < sizeof(void *); i++)
        if (object->taints[address - object->base + i] != CUSIM_TAINT_UNWRITTEN)
            return;
    describe_submit_in_kernel(thread, finding, NULL);
}

static bool has_close_neighbours(const Object *object) {
    return object->kind != OBJECT_ALLOCATION && object->kind != OBJECT_SHARED;
}

static void report_against(const Thread *thread, const CusimAccess *access, const Object *object,
                           uintptr_t address, size_t size, bool writes) {
    bool freed = object->kind == OBJECT_ALLOCATION && !object_size(object);
    bool inside = object_holds(object, address, size);
    Finding finding = {.kind = freed    ? KIND_USE_AFTER_FREE
                               : inside ? KIND_READ_ONLY
                                        : KIND_OUT_OF_BOUNDS};
    if (describe_is_repeat(thread, finding.kind, &access->site))
        return;
    Subject subject = subject_of(object, size == access->size ? access : NULL, address, size);
    finding_add(&finding, &access->site, "%s of %s by %s", writes ? "write" : "read",
                describe_subject(&subject).text, thread_name(thread).text);
    char elements[64] = "";
    if (subject.indexed)
        snprintf(elements, sizeof elements, ", which is %zu such elements",
                 subject.object_size / size);
    if (inside)
        finding_add(&finding, NULL, "kernels cannot write to constant memory");
    else if (object->kind == OBJECT_SHARED && !object->declared)
        finding_add(&finding, NULL, "the launch gave it %zu bytes%s", subject.object_size,
                    elements);
    else if (object->kind != OBJECT_ALLOCATION)
        finding_add(&finding, object->declared, "it has %zu bytes%s", subject.object_size,
                    elements);
    describe_add_history(&finding, &subject);
    describe_submit_in_kernel(thread, &finding, NULL);
}

// Ordinary memory of the host's, which has no bounds that the checker knows.
static bool is_host_memory(const Thread *thread, uintptr_t address, size_t size) {
    char *start = (char *)address; // NOLINT(performance-no-int-to-ptr): it is only looked up
    return !is_on_own_stack(thread, address) && !zone_holds(ZONE_SHARED, start) &&
           !memory_is_reserved(start) && pages_are_mapped(start, size);
}

static bool is_on_a_neighbours_stack(const Thread *thread, uintptr_t address) {
    for (uint32_t rank = 0; rank < launch_of(thread)->block_threads; rank++) {
        const Thread *other = &thread->block->threads[rank];
        if (other->state != THREAD_EXITED && other->carrier && is_on_own_stack(other, address))
            return true;
    }
    return false;
}

// For a pointer that derives from no object and addresses none.
static void report_stray(const Thread *thread, const CusimAccess *access, uintptr_t base,
                         const void *address, size_t size, bool writes) {
    enum { NEAR_NULL = 1 << 20 };
    Kind kind = KIND_OUT_OF_BOUNDS;
    const char *target = "through a wild pointer";
    if ((base & CUSIM_BASE_ADDRESS) < NEAR_NULL || (uintptr_t)address < NEAR_NULL) {
        target = "through a null pointer";
    } else if (find_window(thread, (uintptr_t)address)) {
        target = "in shared memory, outside every variable";
    } else if (((uintptr_t)address - (uintptr_t)cluster_origin(thread->block)) / CLUSTER_STRIDE ==
               launch_of(thread)->cluster_blocks) {
        target = "in the shared memory of a block rank that the cluster does not have";
    } else if ((base & CUSIM_BASE_SPACE) == CUSIM_BASE_SHARED || zone_holds(ZONE_SHARED, address)) {
        kind = KIND_INVALID_ADDRESS_SPACE;
        target = "at a shared address that is not in this block's shared memory";
    } else if (is_on_own_stack(thread, (uintptr_t)address)) {
        target = "in local memory, outside every variable that is in scope";
    } else if (is_on_a_neighbours_stack(thread, (uintptr_t)address)) {
        kind = KIND_INVALID_ADDRESS_SPACE;
        target = "in another thread's local memory";
    } else if (memory_is_reserved(address)) {
        target = "in device memory, outside every allocation";
    } else if (pages_are_mapped((char *)address, 1)) {
        kind = KIND_HOST_POINTER;
        target = "in host memory that is not managed, pinned or registered, or in another thread's "
                 "local memory";
    }
    if (describe_is_repeat(thread, kind, &access->site))
        return;
    Finding finding = {.kind = kind};
    finding_add(&finding, &access->site, "%s of %zu byte%s %s, by %s", writes ? "write" : "read",
                size, size == 1 ? "" : "s", target, thread_name(thread).text);
    describe_submit_in_kernel(thread, &finding, NULL);
}

// With several devices, the accesses that remember an object.
static CusimAccess **remembering;
static size_t remembering_count, remembering_room;

void locate_forget_device(void) {
    while (remembering_count)
        remembering[--remembering_count]->object = NULL;
}

static void remember_for_device(CusimAccess *access) {
    if (remembering_count == remembering_room) {
        remembering_room = 2 * remembering_room + 64;
        remembering = report_unless_allocated(
            reallocarray(remembering, remembering_room, sizeof(CusimAccess *)));
    }
    remembering[remembering_count++] = access;
}

static bool is_refused_as_peer(const Thread *thread, const CusimAccess *access,
                               const Object *object, uintptr_t address, size_t size, bool writes) {
    const Device *device = launch_of(thread)->device;
    Allocation found;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): it is only looked up
    if (!peers_refuse(device, (const void *)address, writes, &found))
        return false;
    Finding finding = {.kind = KIND_PEER_ACCESS};
    if (describe_is_repeat(thread, finding.kind, &access->site))
        return true;
    Subject subject = subject_of(object, size == access->size ? access : NULL, address, size);
    finding_add(&finding, &access->site, "%s of %s, which is not open to this device, by %s",
                writes ? "write" : "read", describe_subject(&subject).text,
                thread_name(thread).text);
    peers_explain(&finding, device, &found);
    describe_add_history(&finding, &subject);
    describe_submit_in_kernel(thread, &finding, NULL);
    return true;
}

// The host may pass the address that a __constant__ variable has in global memory.
static bool is_refused_for_space(const Thread *thread, const CusimAccess *access, uint64_t tags,
                                 const Object *object, uintptr_t address, size_t size,
                                 bool writes) {
    uint64_t space = tags & CUSIM_BASE_SPACE;
    bool is_constant = object->is_constant && !(tags & CUSIM_BASE_INEXACT);
    // The runtime's own lie wherever their users expect.
    if (!space || object->kind == OBJECT_BUILT_IN ||
        (space == CUSIM_BASE_SHARED ? object->kind == OBJECT_SHARED
                                    : object_is_global(object) && !is_constant))
        return false;
    Finding finding = {.kind = KIND_INVALID_ADDRESS_SPACE};
    if (describe_is_repeat(thread, finding.kind, &access->site))
        return true;
    Subject subject = subject_of(object, size == access->size ? access : NULL, address, size);
    finding_add(&finding, &access->site, "%s of %s by %s, but %s reaches only %s memory%s",
                writes ? "write" : "read", describe_subject(&subject).text,
                thread_name(thread).text,
                space == CUSIM_BASE_CACHED ? "the read-only cache" : "the instruction",
                space == CUSIM_BASE_SHARED ? "shared" : "global",
                is_constant ? ", and that is __constant__" : "");
    describe_submit_in_kernel(thread, &finding, NULL);
    return true;
}

Object *locate_afresh(Thread *thread, CusimAccess *access, uint64_t base, uintptr_t address,
                      size_t size, bool writes) {
    if (base & CUSIM_BASE_REFUSED)
        return NULL;
    uint64_t tags = base & ~CUSIM_BASE_ADDRESS;
    bool inexact = tags & CUSIM_BASE_INEXACT;
    base &= CUSIM_BASE_ADDRESS;
    Object *meant = find(thread, base);
    if (!meant)
        meant = find(thread, base - 1); // a pointer may rest just past its object
    // A pointer that has been through memory may have strayed, on purpose, to another object.
    // One at an object's very start has not, unless that is also the end of the one before.
    if (inexact && meant && base == meant->base && !object_holds(meant, address, size)) {
        const Object *before = find(thread, base - 1);
        inexact = before && object_holds(before, address, size);
    }
    if (!meant || (inexact && has_close_neighbours(meant) && !object_holds(meant, address, size))) {
        Object *touched = find(thread, address);
        if (touched && (!meant || object_holds(touched, address, size)))
            meant = touched;
    }
    if (!meant && device_options()->pageable_memory && is_host_memory(thread, address, size)) {
        static Object host = {.memory = MEMORY_REGISTERED};
        // NOLINTNEXTLINE(performance-no-int-to-ptr): it is the program's pointer
        place(&host, OBJECT_BUILT_IN, (char *)address, size, NULL);
        return &host;
    }
    if (tags & CUSIM_BASE_EXCUSED && (!meant || !object_holds(meant, address, size)))
        return NULL;
    if (!meant) {
        // NOLINTNEXTLINE(performance-no-int-to-ptr): it is only looked up
        report_stray(thread, access, base | tags, (const void *)address, size, writes);
        return NULL;
    }
    if (!object_holds(meant, address, size) || (writes && meant->read_only)) {
        report_against(thread, access, meant, address, size, writes);
        return NULL;
    }
    if (is_refused_for_space(thread, access, tags, meant, address, size, writes))
        return NULL;
    if (meant->owner && meant->owner != checked_block(thread) &&
        !absent_admit(thread, access, meant, address))
        return NULL;
    object_prepare(meant);
    if (devices_are_several() && object_is_global(meant)) {
        if (is_refused_as_peer(thread, access, meant, address, size, writes))
            return NULL;
        if (meant->memory == MEMORY_MAPPED) // each of its pieces has its own access
            return meant;
    }
    if (devices_are_several() && !access->object)
        remember_for_device(access);
    return access->object = meant;
}
