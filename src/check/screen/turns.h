// Whether a trial's atomics leave what they would under seed 0, for a kernel whose results depend
// on their order, such as one that adds floats or fills a hash table. Such a trial has one worker.
//
// Under that seed, blocks run one after another. A block's threads take turns by rank, and a *turn*
// lasts until a barrier or a warp operation. A gang may depart from that order, since its lanes
// advance together. That is harmless unless two atomics on one cell change places, and do not
// commute. Whatever might end a turn in another way is a doubt; see sim/kernel/progress.h.
#ifndef CUSIM_CHECK_SCREEN_TURNS_H
#define CUSIM_CHECK_SCREEN_TURNS_H

#include "abi/screen_abi.h"
#include "sim/kernel/model.h"

typedef struct Turns Turns;

Turns *turns_create(void);
void turns_free(Turns *turns); // it may be null

// These do not return if there is a doubt.
void turns_note_meeting(Turns *turns, CusimGangDesk *desk, uint32_t members, uint32_t rank);
void turns_note_atomic(CusimGangDesk *desk, const TrialAtomic *made);

#endif
