#include "sim/kernel/copy_plan.h"

#include "sim/report/report.h"

#include <stdlib.h>

CopyPlan *copy_plan_create(size_t most_runs) {
    CopyPlan *plan = report_unless_allocated(malloc(sizeof *plan + most_runs * sizeof(CopyRun)));
    *plan = (CopyPlan){0};
    return plan;
}

void copy_plan_land(const CopyPlan *plan) {
    for (const CopyRun *run = plan->runs; run < plan->runs + plan->count; run++) {
        if (!run->from)
            for (char *to = run->to; to < run->to + run->size; to++)
                *to = copy_fill_byte(plan->fill, to);
        else if (plan->combine)
            plan->combine(plan, run);
        else if (run->size == WIDEST_ACCESS) // as all of a swizzled box's are
            memcpy(run->to, run->from, WIDEST_ACCESS);
        else
            memmove(run->to, run->from, run->size);
    }
}

void copy_plan_stage(CopyPlan *plan, char *staged) {
    for (CopyRun *run = plan->runs; run < plan->runs + plan->count; staged += run++->size)
        if (run->from)
            run->from = memcpy(staged, run->from, run->size);
}

void copy_plan_spoil(const CopyPlan *plan) {
    for (const CopyRun *run = plan->runs; !plan->reduction && run < plan->runs + plan->count; run++)
        copy_spoil(run->to, run->from, run->from ? run->size : 0, run->size, plan->fill);
}
