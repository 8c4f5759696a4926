#include "abi/request.h"

// A filter spares most new keys the search.
typedef struct KeySet {
    uint64_t filter[8];
    unsigned count;
    int64_t keys[2 * WARP_SIZE];
} KeySet;

static void set_clear(KeySet *set) {
    __builtin_memset(set->filter, 0, sizeof set->filter);
    set->count = 0;
}

// True if it is new.
static inline bool set_add(KeySet *set, int64_t key) {
    uint64_t hash = (uint64_t)key * UINT64_C(0x9e3779b97f4a7c15) >> 55;
    uint64_t *word = &set->filter[hash / 64], bit = UINT64_C(1) << hash % 64;
    for (unsigned i = *word & bit ? set->count : 0; i--;)
        if (set->keys[i] == key)
            return false;
    *word |= bit;
    set->keys[set->count++] = key;
    return true;
}

#define FOR_EACH_ADDRESS(address, request, lanes)                                 \
    for (int64_t rest = (lanes), address;                                         \
         rest && ((address) = (request)->addresses[__builtin_ctzll(rest)], true); \
         rest &= rest - 1)

static Cost global_cost(const Request *request) {
    enum { SECTOR_SHIFT = 5 };
    int64_t size = request_size(request->flags);
    KeySet places, sectors;
    set_clear(&places);
    set_clear(&sectors);
    FOR_EACH_ADDRESS(address, request, request->lanes) {
        if (!set_add(&places, address))
            continue;
        set_add(&sectors, address >> SECTOR_SHIFT);
        if ((address & (SECTOR_BYTES - 1)) + size > SECTOR_BYTES)
            set_add(&sectors, (address + size - 1) >> SECTOR_SHIFT);
    }
    return (Cost){(uint8_t)sectors.count,
                  (uint8_t)((places.count * size + SECTOR_BYTES - 1) / SECTOR_BYTES),
                  (uint8_t)places.count};
}

static bool lanes_pair_up(const Request *request, unsigned distance) {
    for (unsigned lane = 0; lane < WARP_SIZE; lane++)
        if (request->lanes >> lane & request->lanes >> (lane ^ distance) & 1 &&
            request->addresses[lane] != request->addresses[lane ^ distance])
            return false;
    return true;
}

unsigned request_group(const Request *request) {
    unsigned size = request_size(request->flags);
    if (size <= BANK_BYTES)
        return WARP_SIZE;
    bool is_plain_load = (request->flags & ~(unsigned)REQUEST_SHARED) == size;
    bool doubles = is_plain_load && (lanes_pair_up(request, 1) || lanes_pair_up(request, 2));
    return LINE_BYTES / size << doubles;
}

// A wide access is aligned, so two have all their banks in common or none.
static unsigned count_wavefronts(const Request *request, uint32_t lanes, KeySet *words) {
    unsigned size = request_size(request->flags), most = 0;
    int shift = __builtin_ctz(size < BANK_BYTES ? BANK_BYTES : size);
    uint8_t wanted[BANK_COUNT] = {0};
    set_clear(words);
    FOR_EACH_ADDRESS(address, request, lanes) {
        unsigned count = wanted[(address & (LINE_BYTES - 1)) >> shift] +=
            set_add(words, address >> shift);
        most = count > most ? count : most;
    }
    return most;
}

static Cost shared_cost(const Request *request) {
    Cost cost = {0};
    KeySet set;
    unsigned group = request_group(request);
    for (unsigned first = 0; first < WARP_SIZE; first += group) {
        uint32_t lanes = request->lanes & UINT32_MAX >> (WARP_SIZE - group) << first;
        cost.units += count_wavefronts(request, lanes, &set);
        cost.least_units += lanes != 0;
    }
    if (request_size(request->flags) != BANK_BYTES) {
        set_clear(&set);
        FOR_EACH_ADDRESS(address, request, request->lanes)
        set_add(&set, address);
    }
    cost.places = (uint8_t)set.count;
    return cost;
}

Cost request_cost(const Request *request) {
    return request->flags & REQUEST_SHARED ? shared_cost(request) : global_cost(request);
}
