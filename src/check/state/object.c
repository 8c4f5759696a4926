#include "check/state/object.h"

#include "base/pages.h"
#include "sim/memory/host_guard.h"
#include "sim/memory/virtual.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

// How many freed allocations can still be named in a report.
enum { REMEMBERED = 1 << 14 };

typedef TAILQ_HEAD(ObjectList, Object) ObjectList;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *by_address;
// An object passes through these in order. A dying one is dead, but still has its shadows.
static ObjectList live = TAILQ_HEAD_INITIALIZER(live), dying = TAILQ_HEAD_INITIALIZER(dying),
                  dead = TAILQ_HEAD_INITIALIZER(dead);
static size_t dead_count;

static void unindex(Object *object) {
    if (span_find(&by_address, object->span) == object)
        tdelete(object, &by_address, span_compare);
}

static Object *take_record(void) {
    if (dead_count <= REMEMBERED || TAILQ_FIRST(&dead)->transfer_count ||
        TAILQ_FIRST(&dead)->claim_count)
        return report_unless_allocated(calloc(1, sizeof(Object)));
    Object *object = TAILQ_FIRST(&dead);
    TAILQ_REMOVE(&dead, object, link);
    dead_count--;
    unindex(object);
    free(object->history);
    return object;
}

void objects_add(const Allocation *allocation) {
    const CusimVariable *variable = allocation->variable;
    History *history = variable ? NULL : report_unless_allocated(calloc(1, sizeof *history));
    if (history)
        history->made = backtrace_capture();
    MemoryKind memory = allocation->kind;
    bool writes_go_unseen =
        memory == MEMORY_MAPPED
            ? !(allocation->flags & MAPPED_AFRESH)
            : allocation->is_imported || (memory != MEMORY_DEVICE && memory != MEMORY_ARRAY &&
                                          memory != MEMORY_HEAP && memory != MEMORY_VARIABLE);

    pthread_mutex_lock(&lock);
    Object *object = take_record();
    *object = (Object){
        .span = span_of(allocation->base, allocation->size),
        .base = (uintptr_t)allocation->base,
        .bytes = host_guard_unguarded(allocation->base),
        .kind = variable ? OBJECT_VARIABLE : OBJECT_ALLOCATION,
        .read_only = variable && (variable->read_only || variable->kind == CUSIM_VARIABLE_CONSTANT),
        .is_constant =
            variable && !variable->read_only && variable->kind == CUSIM_VARIABLE_CONSTANT,
        .starts_defined = variable || writes_go_unseen,
        .always_defined = writes_go_unseen,
        .memory = memory,
        .name = variable ? variable->name : NULL,
        .history = history,
    };
    for (Object *old; (old = span_find(&by_address, object->span));)
        tdelete(old, &by_address, span_compare);
    report_unless_allocated(tsearch(object, &by_address, span_compare));
    TAILQ_INSERT_TAIL(&live, object, link);
    object->size = allocation->size;
    pthread_mutex_unlock(&lock);
}

static void bury(Object *object) {
    TAILQ_INSERT_TAIL(&dead, object, link);
    dead_count++;
}

void objects_remove(const Allocation *allocation) {
    Backtrace freed = allocation->variable ? (Backtrace){0} : backtrace_capture();
    pthread_mutex_lock(&lock);
    Object *object = span_find(&by_address, span_of(allocation->base, 1));
    object->size = 0;
    // These addresses go back to the program, or away with a library.
    if (allocation->kind >= MEMORY_REGISTERED)
        unindex(object);
    else if (!object->history->freed.count)
        object->history->freed = freed;
    TAILQ_REMOVE(&live, object, link);
    TAILQ_INSERT_TAIL(&dying, object, link);
    pthread_mutex_unlock(&lock);
}

Object *objects_find_in(Span span) {
    pthread_mutex_lock(&lock);
    Object *object = span_find(&by_address, span);
    pthread_mutex_unlock(&lock);
    return object;
}

Object *objects_find(uintptr_t address) {
    return objects_find_in((Span){address, address});
}

// Large shadows come straight from the system, so that only the pages touched cost memory.
static void *shadow_take(size_t size) {
    return report_unless_allocated(
        size < PAGE_GRANULE ? calloc(1, size) : pages_map(round_up(size, PAGE_GRANULE), 0));
}

static void shadow_give_back(void *shadow, size_t size) {
    if (size < PAGE_GRANULE)
        free(shadow);
    else if (shadow)
        pages_unmap(shadow, round_up(size, PAGE_GRANULE), 0);
}

static size_t word_count(const Object *object) {
    return object->span.last / WORD_SIZE - object->span.first / WORD_SIZE + 1;
}

void object_make_taints(Object *object) {
    if (object->taints)
        return;
    object->taints = shadow_take(object_extent(object));
    if (object->starts_defined)
        memset(object->taints, CUSIM_TAINT_UNWRITTEN, object_extent(object));
}

void *object_make_screen(Object *object, size_t size) {
    object->screen_size = size;
    return object->screen = shadow_take(size);
}

void object_drop_screen(Object *object) {
    shadow_give_back(object->screen, object->screen_size);
    object->screen = NULL;
}

static void forget_known_bits(Object *object) {
    shadow_give_back(object->known_bits, object->known_capacity);
    object->known_bits = NULL;
    object->known_capacity = 0;
}

// It writes only what changes, so that a page with no such byte costs no memory.
void object_set_known_bits(Object *object, size_t offset, size_t size, uint64_t known) {
    if (object->known_capacity < object_extent(object)) {
        forget_known_bits(object); // of the record's last use
        if (!known)
            return;
        object->known_capacity = object_extent(object);
        object->known_bits = shadow_take(object->known_capacity);
    }
    if (memcmp(object->known_bits + offset, &known, size) != 0)
        memcpy(object->known_bits + offset, &known, size);
}

void object_define_all(Object *object) {
    forget_known_bits(object);
    free(object->origins);
    object->origins = NULL;
    object->origin_count = 0;
    shadow_give_back(object->taints, object_extent(object));
    object->taints = NULL;
    object->starts_defined = true;
}

void objects_note_export(const Allocation *allocation) {
    Object *object = objects_find((uintptr_t)allocation->base);
    object_define_all(object);
    object->always_defined = true;
}

void object_prepare(Object *object) {
    if (object->shadowed || !object_size(object))
        return;
    object->shadowed = true;
    if (!object->starts_defined)
        object_make_taints(object);
    if (!object->read_only)
        object->cells = shadow_take(word_count(object) * sizeof(Cell));
}

void objects_free_dead_shadows(void) {
    pthread_mutex_lock(&lock);
    while (!TAILQ_EMPTY(&dying)) {
        Object *object = TAILQ_FIRST(&dying);
        TAILQ_REMOVE(&dying, object, link);
        if (object->has_lists)
            cells_free_lists(object->cells, word_count(object));
        shadow_give_back(object->cells, word_count(object) * sizeof(Cell));
        object->cells = NULL;
        object_drop_screen(object);
        object_define_all(object);
        bury(object);
    }
    pthread_mutex_unlock(&lock);
}

void objects_visit_live(void (*visit)(Object *object, void *context), void *context) {
    pthread_mutex_lock(&lock);
    for (Object *object = TAILQ_FIRST(&live); object; object = TAILQ_NEXT(object, link))
        visit(object, context);
    pthread_mutex_unlock(&lock);
}
