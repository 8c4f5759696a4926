#include "check/validity/operands.h"

#include "check/race/transfers.h"
#include "check/report/findings.h"
#include "check/state/describe.h"
#include "check/validity/results.h"
#include "check/validity/undefined.h"

#include <stdio.h>

void operands_add_history(Finding *finding, const void *allocation) {
    const Object *object = objects_find((uintptr_t)allocation);
    if (!object)
        return;
    Subject subject = subject_of(object, NULL, object->base, 1);
    describe_add_history(finding, &subject);
}

// The first such byte, or 0.
static uintptr_t find_unwritten(const Object *object, uintptr_t start, size_t size) {
    if (!object->taints)
        return object->starts_defined ? 0 : start;
    const uint8_t *kept = object->taints + (start - object->base);
    for (size_t done = 0; done < size; done += 8) {
        size_t part = size - done < 8 ? size - done : 8;
        uint64_t taint = word_read(kept + done, part) ^ CUSIM_EACH_BYTE(CUSIM_TAINT_UNWRITTEN);
        if ((taint = taint_without_marks(taint & low_bytes(part))))
            return start + done + (size_t)__builtin_ctzll(taint) / 8;
    }
    return 0;
}

static void report_unwritten(const char *call, const Operand *operand, const Object *object,
                             uintptr_t byte) {
    size_t index = (byte - (uintptr_t)operand->start) / operand->element;
    Subject subject = subject_of(object, NULL, (uintptr_t)operand->start + index * operand->element,
                                 operand->element);
    char deed[REMARK_TEXT_SIZE];
    snprintf(deed, sizeof deed, "this %s reads %s[%zu], which is %s", call, operand->name, index,
             describe_subject(&subject).text);
    if (results_report_use(object, byte, deed))
        return;
    Finding finding = {.kind = KIND_UNINITIALIZED};
    finding_add(&finding, backtrace_site(&timeline_current()->queued),
                "%s, but nothing has written it", deed);
    describe_add_history(&finding, &subject);
    findings_add(&finding, NULL);
    findings_flush();
}

void operands_reach(const char *call, const Operand *operand) {
    Object *object = objects_find((uintptr_t)operand->start);
    size_t width = operand->length * operand->element, pitch = operand->pitch * operand->element;
    size_t lines = pitch ? operand->lines : 1;
    if (pitch <= width) {
        width += (lines - 1) * pitch;
        lines = 1;
    }
    uintptr_t start = (uintptr_t)operand->start + operand->offset * operand->element;
    bool must_be_written = operand->use & OPERAND_READ;
    for (; object && lines-- && object_holds(object, start, width); start += pitch) {
        uintptr_t unwritten = must_be_written ? find_unwritten(object, start, width) : 0;
        if (unwritten) {
            report_unwritten(call, operand, object, unwritten);
            must_be_written = false;
        }
        transfers_note_operand(call, object, start, width, operand->use & OPERAND_WRITTEN);
    }
}
