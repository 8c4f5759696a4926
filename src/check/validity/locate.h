// Finds the object that an access is meant for, and reports the access if it does not fit.
#ifndef CUSIM_CHECK_VALIDITY_LOCATE_H
#define CUSIM_CHECK_VALIDITY_LOCATE_H

#include "check/state/state.h"

Object *locate_afresh(Thread *thread, CusimAccess *access, uint64_t base, uintptr_t address,
                      size_t size, bool writes);

// Tags that only need a look when the access first meets an object.
#define LOCATE_QUIET_TAGS \
    (CUSIM_BASE_INEXACT | CUSIM_BASE_PARAMETER | CUSIM_BASE_RESTRICT | CUSIM_BASE_SPACE)

// False if the base has any other tag.
static inline bool locate_is_cached(const CusimAccess *access, uint64_t base, uintptr_t address,
                                    size_t size, bool writes) {
    const Object *object = access->object;
    return object && (base & ~LOCATE_QUIET_TAGS) - object->base < object_size(object) &&
           object_holds(object, address, size) && object->shadowed &&
           !(writes && object->read_only) && (!object->thread || object->thread == current_thread);
}

// Null if the access must not be made.
static inline Object *locate(Thread *thread, CusimAccess *access, uint64_t base, uintptr_t address,
                             size_t size, bool writes) {
    return locate_is_cached(access, base & ~CUSIM_BASE_CALL, address, size, writes)
               ? access->object
               : locate_afresh(thread, access, base, address, size, writes);
}

// Submits the finding unless a byte of the pointer-sized `word` is undefined.
void locate_report_if_defined(Thread *thread, const void *word, Finding *finding);

// Makes each access find its object afresh, since the next to run may be another device.
void locate_forget_device(void);

// A local starts unwritten.
Object *locate_add_local(Thread *thread, const CusimAccess *variable, void *address, size_t size);
Object *locate_holder(Thread *thread, uintptr_t address); // or null; it reports nothing
void locate_leave(CheckedThread *thread, const Object *mark);
void locate_end_block(CheckedBlock *block);
void locate_forget_shared(CheckedBlock *block);

#endif
