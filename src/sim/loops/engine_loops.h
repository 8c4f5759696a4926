// The loops engine, as the rest of the simulator sees it.
#ifndef CUSIM_SIM_LOOPS_ENGINE_LOOPS_H
#define CUSIM_SIM_LOOPS_ENGINE_LOOPS_H

#include "sim/kernel/engine.h"

// Why it cannot run this launch, as a clause that follows "because", or null if it can.
const char *loops_obstacle(const Launch *launch);
// Of those, the ones that lie in a form or in the launch's shape.
const char *loops_form_obstacle(const Launch *launch, const CusimLoopsForm *form);

// For each module that comes or goes, and has CusimModule.pointers_may_wait.
void loops_count_waiting_pointers(int change);

extern const Engine loops_engine;

#endif
