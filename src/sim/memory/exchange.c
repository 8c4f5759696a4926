#include "sim/memory/exchange.h"

#include "base/shared_file.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int file = -1;
static uint64_t file_token;
static off_t file_size; // it only grows, and what is given back becomes a hole
static _Atomic bool is_in_use;

// So that a process of a release with another layout opens nothing.
enum { LAYOUT_VERSION = 1 };

static Label label_of_file(uint64_t token) {
    return (Label){"exchange", LAYOUT_VERSION, token};
}

int exchange_take(size_t size, off_t *offset) {
    pthread_mutex_lock(&lock);
    if (file < 0) {
        file_token = shared_file_token();
        file = shared_file_create(label_of_file(file_token), 0);
    }
    *offset = file_size;
    off_t grown = file_size + (off_t)round_up(size, PAGE_GRANULE);
    int descriptor = file >= 0 && ftruncate(file, grown) == 0 ? file : -1;
    if (descriptor >= 0)
        file_size = grown;
    pthread_mutex_unlock(&lock);
    return descriptor;
}

void exchange_give_back(off_t offset, size_t size) {
    fallocate(file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, offset, (off_t)size);
}

int exchange_offer(Offer offer, Ticket *ticket) {
    off_t offset;
    int descriptor = exchange_take(OFFER_BYTES, &offset);
    offer.token = shared_file_token();
    if (descriptor < 0 || pwrite(descriptor, &offer, sizeof offer, offset) != sizeof offer)
        return -1;
    *ticket = (Ticket){getpid(), descriptor, file_token, (uint64_t)offset, offer.token};
    return descriptor;
}

bool exchange_withdraw(const Ticket *ticket) {
    off_t offset = (off_t)ticket->offset;
    uint64_t none = 0;
    return pwrite(file, &none, sizeof none, offset) != sizeof none ||
           shared_file_is_marked(file, offset);
}

static bool lies_within(int descriptor, const Offer *offer) {
    struct stat about;
    return fstat(descriptor, &about) == 0 && offer->size <= (uint64_t)about.st_size &&
           offer->offset <= (uint64_t)about.st_size - offer->size;
}

// It marks before it reads, and exchange_withdraw does the reverse, so one of them sees the other.
int exchange_accept(const Ticket *ticket, OfferKind kind, Offer *offer) {
    int descriptor = ticket->token && ticket->offset % OFFER_BYTES == 0
                         ? shared_file_open(ticket->process, ticket->descriptor,
                                            label_of_file(ticket->file_token))
                         : -1;
    if (descriptor < 0)
        return -1;
    off_t offset = (off_t)ticket->offset;
    shared_file_mark(descriptor, offset);
    if (pread(descriptor, offer, sizeof *offer, offset) == sizeof *offer &&
        offer->token == ticket->token && offer->kind == kind && lies_within(descriptor, offer))
        return descriptor;
    close(descriptor);
    return -1;
}

bool exchange_is_in_use(void) {
    return is_in_use;
}

void exchange_note_use(void) {
    is_in_use = true;
}
