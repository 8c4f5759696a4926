// Mistakes that host code makes: with pointers, with errors, and leaks.
#ifndef CUSIM_CHECK_VALIDITY_HOST_H
#define CUSIM_CHECK_VALIDITY_HOST_H

#include "base/span.h"
#include "check/state/object.h"
#include "sim/kernel/model.h"

// The listener's functions.
void host_refused_release(const void *pointer, bool is_queued);
void host_refused_transfer(const void *start, size_t size, bool writes);
void host_misuse_call(Kind kind, const char *text, const void *memory);
void host_fault(void *address, const Fault *fault);
void host_ignore_error(const char *name, const char *meaning);
void host_read_error(void);

// Host code is about to give these bytes back to the system, or uses a device variable's shadow.
void host_discard(Span span);
void host_use_variable(const CusimVariable *variable);

// Host code is about to touch pinned or managed memory that is not inside a live allocation.
// `object` is the nearest, or null.
void host_stray(const Object *object, const void *start, size_t size, bool writes);

// At a normal exit.
void host_report_ignored_errors(void);
void host_report_leaks(void);

#endif
