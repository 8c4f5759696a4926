#include "sim/host/module.h"

#include "base/span.h"
#include "sim/device/device.h"
#include "sim/host/forms.h"
#include "sim/host/process.h"
#include "sim/host/variables.h"
#include "sim/kernel/thread.h"
#include "sim/loops/engine_loops.h"
#include "sim/report/report.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/queue.h>

// Several objects may register one stub or shadow, as they do for a template. The first one counts.
typedef struct Symbol {
    Span key;
    const void *record;
    struct Symbol *next; // with the same key, which takes over when this one goes
} Symbol;

typedef struct Loaded {
    const CusimModule *module;
    Symbol *symbols; // the kernels, twice; the variables; then the functions
    Variables *variables;
    TAILQ_ENTRY(Loaded) link;
} Loaded;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static TAILQ_HEAD(, Loaded) modules = TAILQ_HEAD_INITIALIZER(modules);
static void *kernels_by_stub, *kernels_by_handle, *variables_by_shadow, *functions_by_address;

int cusim_abi_has_x86_fma;
void (*module_hears_of_stand_in)(Span span);

#ifdef __x86_64__
__attribute__((constructor)) static void detect_fma(void) {
    __builtin_cpu_init();
    cusim_abi_has_x86_fma = __builtin_cpu_supports("fma");
}
#endif

static void index_symbol(void **set, Symbol *symbol, Span key, const void *record) {
    *symbol = (Symbol){key, record, NULL};
    if (!key.first)
        return;
    Symbol **link = report_unless_allocated(tsearch(symbol, set, span_compare));
    while (*link && *link != symbol)
        link = &(*link)->next;
    *link = symbol;
}

// Returns the symbol that follows them.
static Symbol *unindex_symbols(void **set, Symbol *symbol, uint32_t count) {
    for (; count--; symbol++) {
        Symbol **first = tfind(symbol, set, span_compare), **link = first;
        if (!first)
            continue;
        while (*link != symbol)
            link = &(*link)->next;
        if (link == first && !symbol->next)
            tdelete(symbol, set, span_compare);
        else
            *link = symbol->next;
    }
    return symbol;
}

// A constant's shadow has its value too.
static bool is_stand_in(const CusimVariable *variable) {
    return variable->host_shadow && variable->host_shadow != variable->address &&
           variable->kind != CUSIM_VARIABLE_MANAGED && !variable->read_only && !variable->is_named;
}

static Span shadow_of(const CusimVariable *variable) {
    return span_of(variable->host_shadow, is_stand_in(variable) ? variable->size ?: 1 : 1);
}

static void index_module(const Loaded *loaded) {
    const CusimModule *module = loaded->module;
    Symbol *symbol = loaded->symbols;
    for (uint32_t i = 0; i < module->kernel_count; i++)
        index_symbol(&kernels_by_stub, symbol++, span_of(module->kernels[i].host_stub, 1),
                     &module->kernels[i]);
    for (uint32_t i = 0; i < module->kernel_count; i++)
        index_symbol(&kernels_by_handle, symbol++, span_of(module->kernels[i].handle, 1),
                     &module->kernels[i]);
    for (uint32_t i = 0; i < module->variable_count; i++) {
        const CusimVariable *variable = &module->variables[i];
        index_symbol(&variables_by_shadow, symbol++, shadow_of(variable), variable);
        if (is_stand_in(variable) && module_hears_of_stand_in)
            module_hears_of_stand_in(shadow_of(variable));
    }
    for (uint32_t i = 0; i < module->function_count; i++)
        index_symbol(&functions_by_address, symbol++, span_of(module->functions[i].plain, 1),
                     &module->functions[i]);
}

void module_add(const CusimModule *module) {
    if (module->abi_version != CUSIM_ABI_VERSION)
        report_fatal(EXIT_UNSUPPORTED,
                     "this program holds an object built for ABI version %u, but this runtime has "
                     "version %u; rebuild the program with this cusim",
                     module->abi_version, CUSIM_ABI_VERSION);
    Loaded *loaded = report_unless_allocated(malloc(sizeof *loaded));
    size_t variables = module->variable_count;
    *loaded = (Loaded){
        .module = module,
        .symbols = report_unless_allocated(
            calloc(2 * (size_t)module->kernel_count + variables + module->function_count + 1,
                   sizeof(Symbol))),
    };
    loaded->variables = variables_add(module);
    if (module->pointers_may_wait)
        loops_count_waiting_pointers(1);
    forms_add(module);

    pthread_mutex_lock(&lock);
    TAILQ_INSERT_TAIL(&modules, loaded, link);
    index_module(loaded);
    pthread_mutex_unlock(&lock);
}

void cusim_abi_register(const CusimModule *module) {
    module_add(module);
    for (unsigned number = 0; number < CUSIM_MAX_DEVICES; number++)
        if (module->architecture > device_at(number)->version)
            device_at(number)->version = module->architecture;
}

static void unload(Loaded *loaded) {
    const CusimModule *module = loaded->module;
    variables_remove(loaded->variables);
    if (module->pointers_may_wait)
        loops_count_waiting_pointers(-1);
    TAILQ_REMOVE(&modules, loaded, link);
    Symbol *symbol = unindex_symbols(&kernels_by_stub, loaded->symbols, module->kernel_count);
    symbol = unindex_symbols(&kernels_by_handle, symbol, module->kernel_count);
    symbol = unindex_symbols(&variables_by_shadow, symbol, module->variable_count);
    unindex_symbols(&functions_by_address, symbol, module->function_count);
    free(loaded->symbols);
    free(loaded);
}

void module_remove(const CusimModule *module) {
    pthread_mutex_lock(&lock);
    Loaded *loaded = TAILQ_FIRST(&modules);
    while (loaded && loaded->module != module)
        loaded = TAILQ_NEXT(loaded, link);
    if (loaded)
        unload(loaded);
    pthread_mutex_unlock(&lock);
    forms_remove(module);
}

void cusim_abi_unregister(const CusimModule *module) {
    if (process_prepare_to_unload())
        module_remove(module);
}

static const void *find(void *const *set, const void *key) {
    pthread_mutex_lock(&lock);
    const Symbol *symbol = span_find(set, span_of(key, 1));
    const void *record = symbol ? symbol->record : NULL;
    pthread_mutex_unlock(&lock);
    return record;
}

const CusimKernel *module_find_kernel(const void *host_stub) {
    return find(&kernels_by_stub, host_stub);
}

const CusimKernel *module_find_by_handle(const void *handle) {
    return find(&kernels_by_handle, handle);
}

size_t module_constant_bytes(const CusimKernel *kernel) {
    size_t bytes = 0;
    pthread_mutex_lock(&lock);
    for (const Loaded *loaded = TAILQ_FIRST(&modules); loaded; loaded = TAILQ_NEXT(loaded, link)) {
        const CusimModule *module = loaded->module;
        if ((uintptr_t)kernel - (uintptr_t)module->kernels >= module->kernel_count * sizeof *kernel)
            continue;
        // The read-only ones are constexpr tables, which are no __constant__ variables to nvcc.
        for (uint32_t i = 0; i < module->variable_count; i++)
            if (module->variables[i].kind == CUSIM_VARIABLE_CONSTANT &&
                !module->variables[i].read_only)
                bytes += module->variables[i].size;
    }
    pthread_mutex_unlock(&lock);
    return bytes;
}

const CusimVariable *module_find_variable(const void *host_shadow) {
    const CusimVariable *variable = find(&variables_by_shadow, host_shadow);
    return variable && variable->host_shadow == host_shadow ? variable : NULL;
}

const CusimVariable *module_find_stand_in(const void *inside) {
    const CusimVariable *variable = find(&variables_by_shadow, inside);
    return variable && is_stand_in(variable) ? variable : NULL;
}

const CusimFunction *module_find_function(const void *pointer) {
    return find(&functions_by_address, pointer);
}

const CusimFunction *module_require_function(const CusimSite *site, const void *pointer) {
    const CusimFunction *function = module_find_function(pointer);
    if (function)
        return function;
    Thread *self = thread_enter(site);
    Finding finding = {.kind = KIND_INVALID_CALL};
    finding_add(&finding, site, "%s calls through %s", thread_name(self).text,
                pointer ? "a pointer that names no device function; the address of a function, or "
                          "an object with virtual functions, cannot be made on the host"
                        : "a null pointer");
    thread_fail(self, STATUS_ILLEGAL_ADDRESS, &finding);
}

void cusim_abi_callee(const CusimSite *site, const void *pointer) {
    // To spare the lock. What an unloaded library leaves here has no code behind it.
    enum { REMEMBERED = 61 };
    static const void *_Atomic known[REMEMBERED];
    const void *_Atomic *slot = &known[(uintptr_t)pointer % REMEMBERED];
    if (*slot != pointer || !pointer)
        *slot = module_require_function(site, pointer)->plain;
}
