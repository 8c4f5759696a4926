// What this process offers to others lies in one shared file: the pages of its exported memory, and
// an Offer for each allocation or event, on pages of its own. A Ticket names an offer. Another
// process finds the file through /proc, and so only if it is the same user's, and this one lives.
#ifndef CUSIM_SIM_MEMORY_EXCHANGE_H
#define CUSIM_SIM_MEMORY_EXCHANGE_H

#include "base/pages.h"

#include <stdint.h>
#include <sys/types.h>

typedef enum OfferKind { OFFER_MEMORY = 1, OFFER_EVENT } OfferKind;

// An event's state follows it, within OFFER_BYTES.
typedef struct Offer {
    uint64_t token; // 0 once it is withdrawn
    uint32_t kind;
    uint32_t device;       // its installed number
    uint64_t offset, size; // of the memory, in the file
    uint64_t pool;         // the token of its shareable pool, or 0
} Offer;

enum { OFFER_BYTES = PAGE_GRANULE };

// It is what a program passes on as a handle.
typedef struct Ticket {
    int32_t process, descriptor;
    uint64_t file_token, offset, token;
} Ticket;

// The file, and the offset of that many new zeroed bytes in it. Negative if the system refuses.
int exchange_take(size_t size, off_t *offset);
void exchange_give_back(off_t offset, size_t size);

// Returns the file, as exchange_take does.
int exchange_offer(Offer offer, Ticket *ticket);

// The ticket is stale from now on. True if another process still has what was offered.
bool exchange_withdraw(const Ticket *ticket);

// Gives the offer, and returns a descriptor of its file for the caller to map from and close.
// Negative if the ticket is stale or made up.
int exchange_accept(const Ticket *ticket, OfferKind kind, Offer *offer);

// Whether another process may change this one's device memory, by this means or any other.
bool exchange_is_in_use(void);
void exchange_note_use(void);

#endif
