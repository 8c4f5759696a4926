// The registers of a wgmma that no wait has covered. Their taints have the number of its group, so
// they can be followed through any moves, and nothing need change at the wait.
#ifndef CUSIM_CHECK_VALIDITY_IN_FLIGHT_H
#define CUSIM_CHECK_VALIDITY_IN_FLIGHT_H

#include "check/state/state.h"
#include "sim/kernel/matrix.h"

// The low seven bits of a taint's byte, from here up, are such a mark, and not one of a NaN.
enum { FIRST_MARK = 0x5f };

enum { REMEMBERED = 16, A_WORDS = 4 };

// Some registers of a whole warp, as a wgmma left them.
typedef struct Sighting {
    const void *home; // tells them from others
    uint64_t digest;
    uint32_t group;
} Sighting;

// What the checker keeps of a warp's wgmma.
typedef struct WarpFlights {
    const CusimSite *sites[REMEMBERED]; // by group, of its latest instruction
    const CusimSite *wait;              // that has covered a group since the last fence
    const CusimSite *use;               // of sums, since then
    uint32_t used_group;
    bool has_fenced;
    unsigned fenced_count, factor_count; // ever added; the arrays are rings
    Sighting fenced[REMEMBERED];         // since the last fence
    Sighting factors[REMEMBERED];        // registers of A
    // Where each lane loaded A's words from, and then the first of the sums; or null.
    char *homes[A_WORDS + 1][WARP_SIZE];
} WarpFlights;

// The checker's part of a WarpMatrices.
typedef struct CheckedMatrices {
    MatrixSlot taints[SLOT_COUNT];
    uint32_t block_id; // that the rest is of
    CusimAccess *access;
    struct {
        Object *object; // null if the row must not be touched
        uintptr_t address;
        char stand_in[LONGEST_MATRIX_ROW];
    } rows[WARP_SIZE];
    WarpFlights flights;
} CheckedMatrices;

CheckedMatrices *checked_matrices(const Warp *warp);

// The taint without its marks, after reporting one that is still in flight.
uint64_t in_flight_settle(const Thread *thread, const CusimSite *site, uint64_t taint);
uint64_t in_flight_strip(uint64_t taint);

// Before and after a wgmma is issued. The first strips the sums' taints, and the second marks those
// that are defined.
void in_flight_judge_issue(const MatrixMeeting *meeting);
void in_flight_note_issue(const MatrixMeeting *meeting);

void in_flight_note_fence(const Warp *warp);
void in_flight_note_wait(const Warp *warp);

#endif
