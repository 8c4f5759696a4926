#include "sim/host/variables.h"

#include "abi/request.h"
#include "base/pages.h"
#include "sim/memory/host_guard.h"
#include "sim/memory/memory.h"
#include "sim/report/report.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

// A module's copies lie side by side, as on a GPU, between two stretches of CUSIM_VARIABLE_SLACK.
typedef struct Segment {
    char *base;
    size_t size;
    bool is_filled, was_used;
} Segment;

struct Variables {
    const CusimModule *module;
    Segment segments[CUSIM_MAX_DEVICES];
    TAILQ_ENTRY(Variables) link;
    void *initial_values[]; // of the variables that stay and may change; null for zeros
};

enum { VARIABLE_KINDS = 1u << MEMORY_VARIABLE | 1u << MEMORY_MANAGED_VARIABLE };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static TAILQ_HEAD(, Variables) modules = TAILQ_HEAD_INITIALIZER(modules);
static _Atomic unsigned up_to_date; // a bit for each device

#define FOR_EACH_MODULE(loaded) \
    for (Variables *loaded = TAILQ_FIRST(&modules); loaded; (loaded) = TAILQ_NEXT(loaded, link))
#define FOR_EACH_VARIABLE(variable, module)                   \
    for (const CusimVariable *variable = (module)->variables; \
         (variable) && (variable) < (module)->variables + (module)->variable_count; (variable)++)

static bool has_copies(const CusimVariable *variable) {
    return variable->copies && variable->copies->alignment;
}

Variables *variables_add(const CusimModule *module) {
    if (!module->variable_count)
        return NULL;
    Variables *loaded = report_unless_allocated(
        calloc(1, sizeof *loaded + module->variable_count * sizeof(void *)));
    loaded->module = module;
    FOR_EACH_VARIABLE(variable, module) {
        if (has_copies(variable)) {
            variable->copies->shown = (const uint64_t *)&device_shown_to_debugger;
            continue;
        }
        memory_adopt_variable(device_at(0), variable, variable->address);
        if (!variable->read_only && !bytes_are_zero(variable->address, variable->size))
            loaded->initial_values[variable - module->variables] = memcpy(
                report_unless_allocated(malloc(variable->size)), variable->address, variable->size);
    }
    pthread_mutex_lock(&lock);
    TAILQ_INSERT_TAIL(&modules, loaded, link);
    up_to_date = 0;
    pthread_mutex_unlock(&lock);
    return loaded;
}

// Several objects may list one variable, as they do a template's. The first one places it.
static bool lies_in(const Segment *segment, const CusimVariable *variable, unsigned number) {
    return has_copies(variable) &&
           (uintptr_t)variable->copies->on[number] - (uintptr_t)segment->base < segment->size;
}

void variables_remove(Variables *loaded) {
    if (!loaded)
        return;
    pthread_mutex_lock(&lock);
    const CusimModule *module = loaded->module;
    FOR_EACH_VARIABLE(variable, module) {
        if (!has_copies(variable))
            memory_release(variable->address, VARIABLE_KINDS);
        free(loaded->initial_values[variable - module->variables]);
    }
    for (unsigned number = 0; number < CUSIM_MAX_DEVICES; number++) {
        const Segment *segment = &loaded->segments[number];
        FOR_EACH_VARIABLE(variable, module) {
            if (lies_in(segment, variable, number)) {
                memory_release(variable->copies->on[number], VARIABLE_KINDS);
                variable->copies->on[number] = variable->address;
            }
        }
        if (segment->base)
            memory_give_back_for_variables(segment->base, segment->size);
    }
    TAILQ_REMOVE(&modules, loaded, link);
    pthread_mutex_unlock(&lock);
    free(loaded);
}

static bool lacks_copy(const CusimCopies *copies, unsigned number) {
    return copies && copies->alignment && copies->on[number] == copies->original;
}

// Where a GPU puts a variable is not known, so a profile must not blame an access for it.
static size_t alignment_of(const CusimVariable *variable) {
    size_t alignment = variable->copies->alignment;
    return device_options()->profile && alignment < SECTOR_BYTES ? SECTOR_BYTES : alignment;
}

static void make_segment(Variables *loaded, Device *device) {
    Segment *segment = &loaded->segments[device->number];
    size_t size = 0;
    FOR_EACH_VARIABLE(variable, loaded->module)
        if (lacks_copy(variable->copies, device->number))
            size += variable->size + alignment_of(variable);
    if (!size)
        return;
    segment->size = size + 2 * (size_t)CUSIM_VARIABLE_SLACK;
    segment->base = report_unless_allocated(memory_take_for_variables(device, segment->size));
    char *next = segment->base + CUSIM_VARIABLE_SLACK;
    FOR_EACH_VARIABLE(variable, loaded->module) {
        if (!lacks_copy(variable->copies, device->number))
            continue;
        next += -(uintptr_t)next % alignment_of(variable);
        variable->copies->on[device->number] = next;
        memory_adopt_variable(device, variable, next);
        next += variable->size;
    }
}

// Under -rdc an initial value may name a variable of an object that has yet to register.
static bool can_relocate(const CusimModule *module, unsigned number) {
    FOR_EACH_VARIABLE(variable, module)
        for (uint32_t i = 0; variable->copies && i < variable->copies->relocation_count; i++)
            if (lacks_copy(variable->copies->relocations[i].target, number))
                return false;
    return true;
}

// An address that the program has replaced meanwhile, as it can in a managed variable, is left.
static void relocate(char *bytes, const char *initial, const CusimCopies *copies, unsigned number) {
    for (uint32_t i = 0; copies && i < copies->relocation_count; i++) {
        const CusimRelocation *row = &copies->relocations[i];
        uintptr_t address;
        memcpy(&address, initial + row->offset, sizeof address);
        if (memcmp(&address, bytes + row->offset, sizeof address) != 0)
            continue;
        address += (uintptr_t)row->target->on[number] - (uintptr_t)row->target->original;
        memcpy(bytes + row->offset, &address, sizeof address);
    }
}

static void fill_segment(Variables *loaded, unsigned number) {
    Segment *segment = &loaded->segments[number];
    FOR_EACH_VARIABLE(variable, loaded->module) {
        const char *initial = loaded->initial_values[variable - loaded->module->variables];
        if (lies_in(segment, variable, number)) {
            char *bytes = host_guard_unguarded(variable->copies->on[number]);
            if (segment->was_used || !bytes_are_zero(variable->address, variable->size))
                memcpy(bytes, variable->address, variable->size);
            relocate(bytes, variable->address, variable->copies, number);
        } else if (initial) {
            relocate(variable->address, initial, variable->copies, number);
        }
    }
    segment->is_filled = segment->was_used = true;
}

void variables_place(Device *device) {
    unsigned number = device->number;
    if (up_to_date >> number & 1 || !device_claim())
        return;
    bool was_admitted = host_guard_admit(true);
    pthread_mutex_lock(&lock);
    FOR_EACH_MODULE(loaded)
        if (!loaded->segments[number].base)
            make_segment(loaded, device);
    FOR_EACH_MODULE(loaded)
        if (!loaded->segments[number].is_filled && can_relocate(loaded->module, number))
            fill_segment(loaded, number);
    up_to_date |= 1u << number;
    pthread_mutex_unlock(&lock);
    host_guard_admit(was_admitted);
}

static void reset_those_that_stay(const Variables *loaded) {
    FOR_EACH_VARIABLE(variable, loaded->module) {
        const char *initial = loaded->initial_values[variable - loaded->module->variables];
        if (initial)
            memcpy(variable->address, initial, variable->size);
        else if (!variable->read_only && !has_copies(variable))
            memset(variable->address, 0, variable->size);
    }
}

void variables_reset(Device *device) {
    bool was_used = false;
    pthread_mutex_lock(&lock);
    FOR_EACH_MODULE(loaded) {
        was_used |= loaded->segments[device->number].was_used;
        loaded->segments[device->number].is_filled = false;
        if (device->number == 0)
            reset_those_that_stay(loaded);
    }
    up_to_date &= ~(1u << device->number);
    pthread_mutex_unlock(&lock);
    if (was_used)
        variables_place(device);
}

void *cusim_abi_locate(const CusimVariable *variable) {
    Device *device = device_current();
    variables_place(device);
    return variable->copies ? variable->copies->on[device->number] : variable->address;
}
