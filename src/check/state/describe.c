#include "check/state/describe.h"

#include "check/report/findings.h"
#include "sim/kernel/call_chain.h"
#include "sim/kernel/running.h"
#include "sim/kernel/thread.h"

#include <stdio.h>
#include <string.h>

Subject subject_of(const Object *object, const CusimAccess *access, uintptr_t address,
                   size_t size) {
    intptr_t offset = (intptr_t)(address - object->base);
    return (Subject){
        .kind = object->kind,
        .memory = object->memory,
        .name = object->name,
        .declared = object->declared,
        .allocation = object->history ? object : NULL,
        .object_size = object_extent(object),
        .size = size,
        .offset = offset,
        .indexed = access && (access->flags & CUSIM_ACCESS_INDEXED) && offset % (intptr_t)size == 0,
    };
}

static const char *space_of(const Subject *subject) {
    static const char *const allocations[] = {
        [MEMORY_DEVICE] = "device",     [MEMORY_MANAGED] = "managed",
        [MEMORY_PINNED] = "pinned",     [MEMORY_ARRAY] = "CUDA array",
        [MEMORY_HEAP] = "heap",         [MEMORY_REGISTERED] = "registered",
        [MEMORY_VARIABLE] = "variable", [MEMORY_MANAGED_VARIABLE] = "managed",
        [MEMORY_MAPPED] = "mapped"};
    if (subject->kind == OBJECT_SHARED)
        return "shared";
    return subject->kind == OBJECT_LOCAL ? "local" : allocations[subject->memory];
}

Phrase describe_subject(const Subject *subject) {
    Phrase phrase;
    char part[64];
    long long first = subject->offset, size = (long long)subject->size;
    if (subject->indexed && subject->name) {
        snprintf(phrase.text, sizeof phrase.text, "%s %.200s[%lld]", space_of(subject),
                 subject->name, first / size);
        return phrase;
    }
    if (subject->indexed)
        snprintf(part, sizeof part, "element %lld of ", first / size);
    else if (!first && subject->size == subject->object_size)
        part[0] = '\0';
    else if (size == 1)
        snprintf(part, sizeof part, "byte %lld of ", first);
    else
        snprintf(part, sizeof part, "bytes %lld to %lld of ", first, first + size - 1);

    if (subject->name)
        snprintf(phrase.text, sizeof phrase.text, "%s%s %.200s", part, space_of(subject),
                 subject->name);
    else if (subject->kind == OBJECT_SHARED)
        snprintf(phrase.text, sizeof phrase.text, "%sdynamic shared memory", part);
    else
        snprintf(phrase.text, sizeof phrase.text, "%sa %s %s of %zu bytes", part, space_of(subject),
                 subject->kind == OBJECT_ALLOCATION ? "allocation" : "object",
                 subject->object_size);
    return phrase;
}

void describe_add_history(Finding *finding, const Subject *subject) {
    const History *history = subject->allocation ? subject->allocation->history : NULL;
    const CusimSite *made = history ? backtrace_site(&history->made) : NULL;
    const CusimSite *freed =
        history && history->freed.count ? backtrace_site(&history->freed) : NULL;
    if (made)
        finding_add(finding, made, "%s here",
                    subject->memory == MEMORY_REGISTERED ? "registered" : "allocated");
    if (freed)
        finding_add(finding, freed, "freed here");
}

void describe_submit(const Launch *launch, Finding *finding, const CusimSite *second) {
    running_add_launch_note(launch, finding);
    findings_add(finding, second);
}

void describe_submit_in_kernel(const Thread *thread, Finding *finding, const CusimSite *second) {
    call_chain_add_own(finding);
    describe_submit(launch_of(thread), finding, second);
}

bool describe_is_repeat(const Thread *thread, Kind kind, const CusimSite *site) {
    return findings_count_again(
        (FindingKey){kind, SEVERITY_ERROR, site, NULL, launch_of(thread)->kernel->site.name});
}

static int compare_texts(const void *a, const void *b) {
    return strcmp(a, b);
}

const char *describe_lasting_text(const char *text) {
    static void *texts;
    if (!text)
        return NULL;
    const char **found = (const char **)tfind(text, &texts, compare_texts);
    if (!found)
        found = (const char **)report_unless_allocated(
            tsearch(report_unless_allocated(strdup(text)), &texts, compare_texts));
    return *found;
}
