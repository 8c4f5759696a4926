#include "check/promises/escapes.h"

#include "check/state/describe.h"
#include "check/validity/locate.h"
#include "check/validity/undefined.h"
#include "sim/memory/host_guard.h"

#include <stdlib.h>

// The latest such pointer to be stored at an address.
typedef struct Escape {
    Span where;
    Loan loan;
} Escape;

bool escapes_exist;
static bool has_shared_in_global;
static void *escapes;

bool escapes_outlive_blocks(void) {
    return has_shared_in_global;
}

static bool is_shared(uintptr_t pointer) {
    return zone_holds(ZONE_SHARED, (void *)pointer); // NOLINT(performance-no-int-to-ptr)
}

// Null unless the thread has loaded this pointer, and it is another's.
static Loan *borrowed_as(const Thread *thread, uintptr_t pointer) {
    CheckedThread *checked = checked_thread(thread);
    if (checked->borrowed_in != checked_block(thread)->id || !pointer)
        return NULL;
    for (size_t i = 0; i < sizeof checked->borrowed / sizeof(Loan); i++)
        if (checked->borrowed[i].pointer == pointer)
            return &checked->borrowed[i];
    return NULL;
}

static void borrow(const Thread *thread, Loan loan) {
    CheckedThread *checked = checked_thread(thread);
    if (checked->borrowed_in != checked_block(thread)->id)
        memset(checked->borrowed, 0, sizeof checked->borrowed);
    checked->borrowed_in = checked_block(thread)->id;
    memmove(checked->borrowed + 1, checked->borrowed, sizeof checked->borrowed - sizeof loan);
    checked->borrowed[0] = loan;
}

// Two small numbers side by side often look like an address in the zone.
static bool is_worth_noting(Thread *thread, uintptr_t word) {
    if (is_shared(word))
        return locate_holder(thread, word) || locate_holder(thread, word - 1) ||
               borrowed_as(thread, word);
    // NOLINTNEXTLINE(performance-no-int-to-ptr): it is only compared
    return thread_stack_holds(thread, (void *)word) || (escapes_exist && borrowed_as(thread, word));
}

static void note_pointer(const Thread *thread, const CusimAccess *access, uintptr_t address,
                         uintptr_t pointer) {
    Span where = {address, address};
    Escape *escape = span_find(&escapes, where);
    if (!escape) {
        escape = report_unless_allocated(malloc(sizeof *escape));
        escape->where = where;
        report_unless_allocated(tsearch(escape, &escapes, span_compare));
    }
    const Loan *passed_on = borrowed_as(thread, pointer);
    escape->loan = passed_on ? *passed_on : (Loan){pointer,         checked_block(thread)->id,
                                                   rank_of(thread), thread->block->index,
                                                   thread->index,   access->site};
    escape->loan.stored.file = describe_lasting_text(escape->loan.stored.file);
    escapes_exist = true;
}

#define FOR_EACH_POINTER(offset, address, size)                                            \
    for (size_t offset = -(address) % sizeof(void *); (offset) + sizeof(void *) <= (size); \
         (offset) += sizeof(void *))

void escapes_note_store(Thread *thread, const CusimAccess *access, const Object *object,
                        uintptr_t address, const char *bytes, size_t size) {
    if (object->kind == OBJECT_LOCAL)
        return;
    FOR_EACH_POINTER(offset, address, size) {
        uintptr_t pointer = word_read(bytes + offset, sizeof pointer);
        if (!is_worth_noting(thread, pointer))
            continue;
        has_shared_in_global |= is_shared(pointer) && object_is_global(object);
        note_pointer(thread, access, address + offset, pointer);
    }
}

static bool is_own(const Thread *thread, const Loan *loan) {
    const CheckedBlock *block = checked_block(thread);
    return is_shared(loan->pointer) ? state_shares_cluster(block, loan->block)
                                    : loan->block == block->id && loan->rank == rank_of(thread);
}

void escapes_note_load(Thread *thread, uintptr_t address, const char *bytes, size_t size) {
    FOR_EACH_POINTER(offset, address, size) {
        const Escape *escape = span_find(&escapes, (Span){address + offset, address + offset});
        if (!escape || escape->loan.pointer != word_read(bytes + offset, sizeof(void *)))
            continue;
        Loan *earlier = borrowed_as(thread, escape->loan.pointer);
        if (is_own(thread, &escape->loan)) {
            if (earlier)
                earlier->pointer = 0;
            continue;
        }
        if (earlier)
            *earlier = escape->loan;
        else
            borrow(thread, escape->loan);
        Object *mistaken = locate_holder(thread, escape->loan.pointer);
        if (mistaken)
            mistaken->promised_in = checked_block(thread)->launch->first_id;
    }
}

bool escapes_refuse(const Thread *thread, const CusimAccess *access, uint64_t base, bool writes) {
    const Loan *loan =
        base & CUSIM_BASE_INEXACT ? borrowed_as(thread, base & CUSIM_BASE_ADDRESS) : NULL;
    if (!loan || describe_is_repeat(thread, KIND_INVALID_ADDRESS_SPACE, &access->site))
        return loan;
    Finding finding = {.kind = KIND_INVALID_ADDRESS_SPACE};
    const CheckedLaunch *launch = checked_block(thread)->launch;
    bool shared = is_shared(loan->pointer);
    finding_add(&finding, &access->site, "%s through a pointer to %s memory, by %s",
                writes ? "write" : "read",
                shared ? "another block's shared" : "another thread's local",
                thread_name(thread).text);
    finding_add(&finding, &loan->stored,
                "%s%s stored the pointer here, but it holds only in that %s",
                thread_name_at(loan->block_index, loan->thread_index).text,
                loan->block - launch->first_id < launch->block_count ? "" : " of an earlier launch",
                shared ? "block, while it runs" : "thread");
    describe_submit_in_kernel(thread, &finding, NULL);
    return true;
}
