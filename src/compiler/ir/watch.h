// Marks in the code of one thread, which loops_form/watches.c widens into calls for a whole gang.
#ifndef CUSIM_COMPILER_IR_WATCH_H
#define CUSIM_COMPILER_IR_WATCH_H

#include "compiler/ir/ir.h"

// Stands before an access. The rest of its name is the NAME of "Watched accesses" in gang_abi.h.
#define WATCH_MARK "cusim.watch."
#define SCREEN_WATCH_MARK WATCH_MARK "cusim_check_gang"
enum { WATCH_BASE, WATCH_ADDRESS, WATCH_DETAIL };

// Stands for a Visits of abi/counting_abi.h. The way is the i1 by which the thread leaves its
// block.
#define VISIT_MARK "cusim.visit"
enum { VISIT_TALLY, VISIT_WAY };

// Gives up the launch's trial, if its one operand is true.
#define DOUBT_MARK "cusim.doubt"
// The same, but only in a kernel whose results depend on order: a thread may lose its turn here.
#define ORDER_DOUBT_MARK DOUBT_MARK ".of_order"

// Counts a lap of a loop, so that the screen can give up on one that never ends. Its operand is the
// lap's weight.
#define LAP_MARK WATCH_MARK "lap"

// The optimiser keeps each mark, and moves no store of the watched bytes across it.
Value watch_build(Lowering *lowering, const char *mark, Value base, Value address, Value detail);
Value visit_build(Lowering *lowering, uint32_t tally, Value way);
void doubt_build(Lowering *lowering, Value condition);
void doubt_build_of_order(Lowering *lowering, Value condition);
// Replaces a call by a doubt whenever it is reached.
void doubt_replace(Lowering *lowering, Value call);

void fill_build(const Lowering *lowering, Value address, unsigned byte, uint64_t size);

#endif
