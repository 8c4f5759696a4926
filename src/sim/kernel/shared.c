#include "sim/kernel/shared.h"

#include "abi/shared_layout.h"
#include "base/hash.h"
#include "sim/kernel/thread.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static SharedEntry *_Atomic *bucket_of(Launch *launch, const CusimSharedSite *site) {
    return &launch->shared_buckets[(uintptr_t)site / sizeof *site % SHARED_BUCKETS];
}

static const SharedEntry *shared_lookup(Launch *launch, const CusimSharedSite *site) {
    const SharedEntry *entry = atomic_load_explicit(bucket_of(launch, site), memory_order_acquire);
    while (entry && entry->site != site)
        entry = entry->next;
    return entry;
}

// Null if it does not fit.
static const SharedEntry *shared_place(Launch *launch, const CusimSharedSite *site) {
    SharedLayout layout = {device_options()->check, launch->static_shared,
                           launch->static_shared_end};
    size_t offset = shared_layout_add(&layout, site->size, site->alignment).offset;
    if (layout.gpu_bytes > MAX_STATIC_SHARED ||
        layout.gpu_bytes + launch->dynamic_shared > launch->shared_limit)
        return NULL;
    SharedEntry *entry = report_unless_allocated(malloc(sizeof *entry));
    *entry = (SharedEntry){site, offset, *bucket_of(launch, site)};
    launch->static_shared = layout.gpu_bytes;
    launch->static_shared_end = layout.bytes;
    *bucket_of(launch, site) = entry;
    return entry;
}

void shared_lay_out_known(Launch *launch) {
    for (uint32_t i = 0; i < launch->kernel->shared_count; i++)
        shared_place(launch, launch->kernel->shared[i]);

    // GPUs allocate 128 or 256 bytes at a time. A kernel in C does not say what alignment it needs.
    enum {
        ALLOCATION_UNIT = 256,
        UNKNOWN_ALIGNMENT = 1024,
        ROOM_FOR_STATIC = 2 * MAX_STATIC_SHARED
    };
    size_t alignment = launch->kernel->shared_alignment ?: UNKNOWN_ALIGNMENT;
    bool checked = device_options()->check;
    launch->dynamic_offset = checked || !(launch->kernel->flags & CUSIM_KERNEL_LISTS_SHARED)
                                 ? ROOM_FOR_STATIC
                                 : round_up(launch->static_shared_end, alignment);
    // All of it must be within reach of wgmma's 18 bits, even if that leaves the checker less room.
    if (launch->kernel->flags & CUSIM_KERNEL_LISTS_SHARED &&
        SHARED_RESERVED + launch->dynamic_offset + launch->dynamic_shared > SHARED_DESCRIPTOR_REACH)
        launch->dynamic_offset =
            round_up(launch->static_shared_end + SHARED_RESERVED,
                     alignment > SHARED_RESERVED ? alignment : SHARED_RESERVED);
    // Programs swizzle generic addresses too, so their low bits must be those of shared ones.
    size_t unit =
        launch->kernel->flags & CUSIM_KERNEL_MAY_COPY_IN_BULK ? SWIZZLE_PERIOD : ALLOCATION_UNIT;
    launch->shared_extent = checked ? SHARED_WINDOW_SIZE
                                    : round_up(launch->dynamic_offset + launch->dynamic_shared,
                                               alignment > unit ? alignment : unit);
}

size_t shared_window_size(const Launch *launch) {
    return round_up(SHARED_RESERVED + launch->shared_extent, (size_t)getpagesize());
}

// No byte is zero, and floats are large and of both signs, so that a sum, a minimum and a maximum
// all go wrong.
static uint64_t junk[512];

__attribute__((constructor)) static void make_junk(void) {
    for (size_t i = 0; i < sizeof junk / sizeof *junk; i++)
        junk[i] = hash_word(hash_word(1, i), 2) | 0x6161616161616161;
}

static void fill_with_junk(char *start, size_t size) {
    for (size_t done = 0; done < size; done += sizeof junk)
        memcpy(start + done, junk, size - done < sizeof junk ? size - done : sizeof junk);
}

void shared_start_block(const Block *block) {
    const Launch *launch = block->runner->launch;
    memset(shared_origin(block) + SHARED_WORKSPACE_ADDRESS, 0, SHARED_WORKSPACE_SIZE);
    fill_with_junk(block->shared, launch->kernel->flags & CUSIM_KERNEL_LISTS_SHARED
                                      ? launch->static_shared_end
                                      : MAX_STATIC_SHARED);
    fill_with_junk(block->shared + launch->dynamic_offset, launch->dynamic_shared);
}

void shared_forget_layout(Launch *launch) {
    for (int bucket = 0; bucket < SHARED_BUCKETS; bucket++) {
        for (SharedEntry *entry = launch->shared_buckets[bucket], *next; entry; entry = next) {
            next = entry->next;
            free(entry);
        }
    }
}

__attribute__((cold, noinline)) static const SharedEntry *
place_on_first_use(const CusimSharedSite *site) {
    Thread *self = thread_current(&site->site); // a gang may call this, too
    Launch *launch = launch_of(self);
    pthread_mutex_lock(&launch->lock);
    const SharedEntry *entry = shared_lookup(launch, site);
    if (!entry)
        entry = shared_place(launch, site);
    pthread_mutex_unlock(&launch->lock);
    if (entry)
        return entry;

    Finding finding = {.kind = KIND_INVALID_LAUNCH};
    finding_add(&finding, &site->site,
                "shared %s needs %llu bytes, but the block already has %zu static and %zu dynamic, "
                "and may have %d static and %zu in all",
                site->site.name, (unsigned long long)site->size, (size_t)launch->static_shared,
                launch->dynamic_shared, MAX_STATIC_SHARED, launch->shared_limit);
    thread_fail(self, STATUS_OUT_OF_RESOURCES, &finding);
}

void *cusim_abi_shared(const CusimSharedSite *site) {
    const Thread *self = thread_current(&site->site);
    const SharedEntry *entry = shared_lookup(launch_of(self), site);
    if (UNLIKELY(!entry))
        entry = place_on_first_use(site);
    return self->block->shared + entry->offset;
}

void *cusim_abi_dynamic_shared(void) {
    const Thread *self = thread_current(NULL);
    return self->block->shared + launch_of(self)->dynamic_offset;
}

uint64_t shared_fingerprint(uint64_t hash, const Block *block) {
    const Launch *launch = block->runner->launch;
    hash = hash_bytes(hash, block->shared, launch->static_shared_end);
    hash = hash_bytes(hash, shared_origin(block) + SHARED_WORKSPACE_ADDRESS, SHARED_WORKSPACE_SIZE);
    return hash_bytes(hash, block->shared + launch->dynamic_offset, launch->dynamic_shared);
}
