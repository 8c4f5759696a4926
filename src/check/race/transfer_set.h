// The transfers that are not settled. Each object has a tree of those that read it and one of those
// that write it, by address, so a search costs little more than what it finds.
#ifndef CUSIM_CHECK_RACE_TRANSFER_SET_H
#define CUSIM_CHECK_RACE_TRANSFER_SET_H

#include "check/state/object.h"
#include "check/state/timeline.h"

// One side of a transfer: evenly spaced rows of one object.
typedef struct Transfer {
    CheckedTask *task;
    Object *object;
    uintptr_t start;
    size_t width, pitch, rows;
    bool writes, allocates;
    const char *name; // of the operation
    Backtrace *trace; // of an access by the host; otherwise null, and the task's serves

    struct Transfer *children[2];
    uintptr_t reach; // the last byte of any in its subtree
    TAILQ_ENTRY(Transfer) by_age;
} Transfer;

// Copies it, and forgets the transfers that it stands for from now on.
void transfer_set_add(const Transfer *row);
void transfer_set_forget_settled(void);

typedef void TransferVisit(Transfer *transfer, void *context);

// Visits those that would conflict with such an access, or have it between their rows. Returns a
// span around it that no other reaches into.
Span transfer_set_search(const Object *object, Span span, bool writes, TransferVisit *visit,
                         void *context);

const CusimSite *transfer_site(const Transfer *transfer);

// The first byte that they share, or 0.
uintptr_t transfer_overlap(const Transfer *transfer, Span span);

#endif
