#include "sim/kernel/lineage.h"

#include "sim/kernel/running.h"
#include "sim/kernel/thread.h"
#include "sim/report/symbolize.h"

#include <inttypes.h>
#include <string.h>

void lineage_extend(const Launch *launch, Ancestry *ancestry) {
    Ancestor *own = &ancestry->first;
    if (launch->lineage) {
        *ancestry = launch->lineage->ancestry;
        own = ancestry->nearest;
        memmove(own + 1, own, (NEAREST_ANCESTORS - 1) * sizeof *own);
        own->launcher = launch->lineage->launcher;
    } else {
        *ancestry = (Ancestry){.first.launcher.site = &launch->kernel->site,
                               .caller = launch->caller,
                               .python_line = launch->python_line};
    }
    ancestry->count++;
    running_describe(launch, own->description, sizeof own->description);
}

static void add_child(Finding *finding, const char *description, Launcher launcher) {
    finding_add(finding, launcher.site, "in %s, launched by %s", description,
                thread_name_at(launcher.block, launcher.thread).text);
}

void lineage_add_notes(const Launch *launch, Finding *finding) {
    const Ancestry *ancestry = &launch->lineage->ancestry;
    char description[REMARK_TEXT_SIZE];
    running_describe(launch, description, sizeof description);
    add_child(finding, description, launch->lineage->launcher);
    uint64_t between = ancestry->count - 1;
    for (uint64_t i = 0; i < between && i < NEAREST_ANCESTORS; i++)
        add_child(finding, ancestry->nearest[i].description, ancestry->nearest[i].launcher);
    if (between > NEAREST_ANCESTORS)
        finding_add(finding, NULL, "through %" PRIu64 " more", between - NEAREST_ANCESTORS);
    const CusimSite *site = symbolize_call(ancestry->caller) ?: ancestry->python_line;
    finding_add(finding, site ?: ancestry->first.launcher.site, "in %s",
                ancestry->first.description);
}
