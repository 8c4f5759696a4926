// The words of a finding that name memory, and its way out.
#ifndef CUSIM_CHECK_STATE_DESCRIBE_H
#define CUSIM_CHECK_STATE_DESCRIBE_H

#include "check/state/object.h"
#include "sim/kernel/model.h"

// Some bytes of an object, or near one. It stays valid after a local or shared object has gone.
typedef struct Subject {
    ObjectKind kind;
    MemoryKind memory;
    const char *name;
    const CusimSite *declared;
    const Object *allocation;
    size_t object_size, size;
    intptr_t offset;
    bool indexed;
} Subject;

typedef struct Phrase {
    char text[320];
} Phrase;

// `access` may be null.
Subject subject_of(const Object *object, const CusimAccess *access, uintptr_t address, size_t size);

// "shared tile[33]", "bytes 8 to 11 of a device allocation of 64 bytes"
Phrase describe_subject(const Subject *subject);

// Where an allocation was made, and freed.
void describe_add_history(Finding *finding, const Subject *subject);

// These add the closing notes and hand the finding on. `second` is as for findings_add.
void describe_submit(const Launch *launch, Finding *finding, const CusimSite *second);
void describe_submit_in_kernel(const Thread *thread, Finding *finding, const CusimSite *second);

// Whether an error of this kind at this place is already known, or ruled out; if so it is counted.
bool describe_is_repeat(const Thread *thread, Kind kind, const CusimSite *site);

// A copy that outlasts the library which holds the text. That may be null.
const char *describe_lasting_text(const char *text);

#endif
