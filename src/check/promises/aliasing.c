#include "check/promises/aliasing.h"

#include "check/promises/footprints.h"
#include "check/report/findings.h"
#include "check/state/describe.h"

#include <stdlib.h>

// The pointer parameters of a launch or a call, by the numbers in their tags.
struct Scope {
    const CusimSite *parameters[CUSIM_BASE_NUMBERS]; // null for a number that is not its own
    Footprints footprints;
    // A launch's.
    Object *objects[CUSIM_BASE_NUMBERS];
    uint32_t restricted, sharing; // sets of numbers
};

static Scope *scope_at(Scope **scope) {
    return *scope = *scope ?: report_unless_allocated(calloc(1, sizeof **scope));
}

static void end_scope(Scope **scope) {
    if (*scope)
        footprints_clear(&(*scope)->footprints);
    free(*scope);
    *scope = NULL;
}

static uint8_t number_in(uint64_t base, unsigned shift) {
    return (base >> shift) % CUSIM_BASE_NUMBERS;
}

void cusim_check_pointer_parameter(CusimAccess *parameter, uint64_t base) {
    CheckedLaunch *launch = checked_block(current_thread)->launch;
    Scope *scope = scope_at(&launch->scope);
    unsigned number = number_in(base, CUSIM_BASE_PARAMETER_SHIFT);
    if (scope->parameters[number])
        return;
    scope->parameters[number] = &parameter->site;
    scope->restricted |= base & CUSIM_BASE_RESTRICT ? 1u << number : 0;
    Object *object = scope->objects[number] = objects_find(base & CUSIM_BASE_ADDRESS);
    for (unsigned other = 1; object && other < number; other++) {
        uint32_t both = 1u << number | 1u << other;
        if (scope->objects[other] == object && scope->restricted & both) {
            scope->sharing |= both;
            object->promised_in = launch->first_id;
        }
    }
}

uint64_t cusim_check_restrict(CusimAccess *parameter, uint32_t is_first) {
    static uint16_t count;
    if (!parameter->number && count + 1 < CUSIM_BASE_NUMBERS)
        parameter->number = ++count;
    Scope **scope = &checked_thread(current_thread)->scope;
    if (is_first)
        end_scope(scope);
    checked_block(current_thread)->threads_have_scopes = true;
    if (parameter->number)
        scope_at(scope)->parameters[parameter->number] = &parameter->site;
    return (uint64_t)parameter->number << CUSIM_BASE_CALL_SHIFT;
}

static void check_in(Scope *scope, const Attempt *attempt, Use use, const char *span) {
    const Use *other = footprints_add(&scope->footprints, use, attempt->address, attempt->size);
    if (!other ||
        findings_count_again((FindingKey){KIND_ALIASING, SEVERITY_ERROR, use.site, other->site,
                                          launch_of(attempt->thread)->kernel->site.name}))
        return;
    const CusimSite *own = scope->parameters[use.pointer];
    const CusimSite *others = scope->parameters[other->pointer];
    Subject subject =
        subject_of(attempt->object, attempt->size == attempt->access->size ? attempt->access : NULL,
                   attempt->address, attempt->size);
    Finding finding = {.kind = KIND_ALIASING};
    finding_add(&finding, use.site, "%s of %s through %s by %s", use.writes ? "write" : "read",
                describe_subject(&subject).text, own->name, thread_name(attempt->thread).text);
    finding_add(&finding, other->site, "%s through %s in the same %s",
                other->writes ? "written" : "read", others->name, span);
    finding_add(&finding, own,
                "%s is __restrict__, so no other pointer may reach its bytes if any writes them",
                (use.is_restricted ? own : others)->name);
    describe_add_history(&finding, &subject);
    describe_submit_in_kernel(attempt->thread, &finding, other->site);
}

void aliasing_check(const Attempt *attempt, uint64_t base) {
    Use use = {number_in(base, CUSIM_BASE_PARAMETER_SHIFT), base & CUSIM_BASE_RESTRICT,
               touch_writes(attempt->touch), &attempt->access->site};
    Scope *scope = checked_block(attempt->thread)->launch->scope;
    if (scope && scope->sharing >> use.pointer & 1)
        check_in(scope, attempt, use, "launch");
    use.pointer = number_in(base, CUSIM_BASE_CALL_SHIFT);
    use.is_restricted = true;
    scope = checked_thread(attempt->thread)->scope;
    if (scope && scope->parameters[use.pointer])
        check_in(scope, attempt, use, "call");
}

void aliasing_end_block(CheckedBlock *block) {
    for (uint32_t rank = 0;
         block->threads_have_scopes && rank < block->launch->launch->block_threads; rank++)
        end_scope(&block->threads[rank].scope);
    block->threads_have_scopes = false;
}

void aliasing_end_launch(CheckedLaunch *launch) {
    end_scope(&launch->scope);
}
