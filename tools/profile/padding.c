// Searches for the padding that ends a bank conflict. Each one is tried on the samples of all the
// kernel's accesses to the variable, since what helps its columns may harm its rows.
#include "profile/profile.h"

#include <inttypes.h>
#include <stdlib.h>

// `bytes` go unused after every `pitch`.
typedef struct Padding {
    int64_t pitch, bytes;
} Padding;

static Cost cost_with(const Access *access, Padding padding) {
    Request request = access->sample.request;
    for (int lane = 0; lane < WARP_SIZE; lane++)
        request.addresses[lane] +=
            (request.addresses[lane] - access->variable_offset) / padding.pitch * padding.bytes;
    return request_cost(&request);
}

typedef struct Users {
    const Access **all;
    size_t count;
    int64_t widest; // a padding must keep them aligned
} Users;

static Users users_of(const Kernel *kernel, int64_t variable_offset) {
    Users users = {.widest = BANK_BYTES};
    for (const Line *line = kernel->lines; line < kernel->lines + kernel->line_count; line++) {
        for (size_t i = 0; i < line->access_count; i++) {
            const Access *access = &line->accesses[i];
            if (!(access->flags & REQUEST_SHARED) || !access->sample.request.lanes ||
                access->variable_offset != variable_offset)
                continue;
            *APPEND(users.all, users.count) = access;
            if (request_size(access->flags) > users.widest)
                users.widest = request_size(access->flags);
        }
    }
    users.widest = users.widest < WIDEST_ACCESS ? users.widest : WIDEST_ACCESS;
    return users;
}

static uint64_t conflicts_with(const Users *users, Padding padding) {
    uint64_t conflicts = 0;
    for (size_t i = 0; i < users->count; i++) {
        Cost cost = cost_with(users->all[i], padding);
        conflicts += users->all[i]->traffic.requests * (cost.units - cost.least_units);
    }
    return conflicts;
}

// The greatest common divisor of the distances between lanes that are multiples of `unit`.
static int64_t common_distance(const Request *request, int64_t unit) {
    int64_t divisor = 0;
    for (int a = 0; a < WARP_SIZE; a++) {
        for (int b = 0; b < a; b++) {
            int64_t distance = llabs(request->addresses[a] - request->addresses[b]);
            if (!(request->lanes >> a & request->lanes >> b & 1) || distance % unit)
                continue;
            while (distance) {
                int64_t rest = divisor % distance;
                divisor = distance;
                distance = rest;
            }
        }
    }
    return divisor;
}

static const char *describe(const Access *access, Padding padding) {
    const char *name = *access->variable.name ? access->variable.name : "dynamic shared memory";
    int64_t element = access->row.element_bytes;
    if (padding.pitch == access->row.length * element && padding.bytes % element == 0)
        return text_format("padding the rows of %s from %u to %" PRId64 " elements", name,
                           access->row.length, access->row.length + padding.bytes / element);
    return text_format("%" PRId64 " bytes of padding after every %" PRId64 " of %s", padding.bytes,
                       padding.pitch, name);
}

const char *padding_for(const Kernel *kernel, const Access *access) {
    enum { SHORTEST_ROW = 64 };
    const Request *request = &access->sample.request;
    int64_t between_lanes = common_distance(request, 1);
    // The likeliest to be the program's own rows come first.
    int64_t pitches[] = {(int64_t)access->row.length * access->row.element_bytes,
                         between_lanes < SHORTEST_ROW ? 0 : between_lanes,
                         common_distance(request, LINE_BYTES), LINE_BYTES};
    Users users = users_of(kernel, access->variable_offset);
    Padding best = {1, 0};
    uint64_t before = conflicts_with(&users, best), least = before;
    unsigned wavefronts = request_cost(request).units;
    for (size_t i = 0; i < COUNT_OF(pitches); i++) {
        for (Padding padding = {pitches[i], users.widest};
             padding.pitch && padding.pitch % users.widest == 0 && padding.bytes < LINE_BYTES &&
             padding.bytes <= padding.pitch;
             padding.bytes += users.widest) {
            uint64_t conflicts = conflicts_with(&users, padding);
            if (conflicts < least && cost_with(access, padding).units < wavefronts) {
                least = conflicts;
                best = padding;
            }
        }
    }
    if (!best.bytes)
        return NULL;
    Cost cost = cost_with(access, best);
    return text_format("%s would %s", describe(access, best),
                       cost.units == cost.least_units
                           ? "end the conflict"
                           : text_format("bring %u wavefronts down to %u", wavefronts, cost.units));
}
