#include "sim/host/forms.h"

#include "abi/counting_abi.h"
#include "abi/kept_code.h"
#include "abi/vectors.h"
#include "base/clock.h"
#include "sim/host/library.h"
#include "sim/host/module.h"
#include "sim/memory/memory.h"
#include "sim/queue/task.h"
#include "sim/report/report.h"
#include "sim/watch/monitor.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

enum {
    // How many instructions a worker runs while the compiler starts, and for each unit of effort.
    PRICE_TO_START = 300000000,
    PRICE_TO_WIDEN = 500000,
    // Where many kernels may follow, others are compiled with the one at hand up to this much
    // effort, and twice as many each time. So starting never takes most of the time.
    FIRST_BATCH = 1000,
    MOST_IN_BATCH = 1024,
    // How many times longer an instruction takes under the checker.
    CHECKED_SLOWDOWN = 16,
};

typedef struct Kept Kept;

// A run needs the loops form; or if it is checked, the checked form at once and then the screen's.
typedef struct Demand {
    Kept *owner;
    _Atomic uint64_t queued, run; // instructions
    _Atomic bool is_made, is_provided;
    CusimKernelForm made;
    ScreenForm screen;
    NotedForm by_threads, by_gangs;
} Demand;

typedef struct Made {
    Library library;
    SLIST_ENTRY(Made) link;
} Made;

struct Kept {
    const CusimModule *module;
    _Atomic uint64_t batch;
    _Atomic bool has_functions; // in their checked form
    SLIST_HEAD(, Made) libraries;
    TAILQ_ENTRY(Kept) link;
    Demand demands[]; // by kernel
};

// It is never held across a call of the loader, whose own lock constructors hold.
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static TAILQ_HEAD(, Kept) modules = TAILQ_HEAD_INITIALIZER(modules);

#define FOR_EACH_KEPT(kept) \
    for (Kept *kept = TAILQ_FIRST(&modules); kept; (kept) = TAILQ_NEXT(kept, link))

void forms_add(const CusimModule *module) {
    if (!module->kept)
        return;
    Kept *kept =
        report_unless_allocated(calloc(1, sizeof *kept + module->kernel_count * sizeof(Demand)));
    kept->module = module;
    kept->batch = FIRST_BATCH;
    Options options; // the device has yet to start
    options_read(&options);
    kept->has_functions = !module->function_count || (module->functions->checked && !options.nans);
    for (uint32_t i = 0; i < module->kernel_count; i++) {
        kept->demands[i].owner = kept;
        module->kernels[i].cost->note = &kept->demands[i];
    }
    pthread_mutex_lock(&lock);
    TAILQ_INSERT_TAIL(&modules, kept, link);
    pthread_mutex_unlock(&lock);
}

void forms_remove(const CusimModule *module) {
    pthread_mutex_lock(&lock);
    Kept *kept = TAILQ_FIRST(&modules);
    while (kept && kept->module != module)
        kept = TAILQ_NEXT(kept, link);
    if (kept)
        TAILQ_REMOVE(&modules, kept, link);
    pthread_mutex_unlock(&lock);
    while (kept && !SLIST_EMPTY(&kept->libraries)) {
        Made *made = SLIST_FIRST(&kept->libraries);
        SLIST_REMOVE_HEAD(&kept->libraries, link);
        library_close(&made->library);
        free(made);
    }
    for (uint32_t i = 0; kept && i < module->kernel_count; i++) {
        free(kept->demands[i].screen.note);
        free(kept->demands[i].by_threads.note);
        free(kept->demands[i].by_gangs.note);
    }
    free(kept);
}

// ---- Compiling ----

typedef struct Parts {
    const CusimKeptCode **codes;
    size_t count, home;
    char *bytes;
    size_t size;
} Parts;

static bool link_together(const Kept *a, const Kept *b) {
    const void *program = a->module->kept->program;
    return a == b || (program && program == b->module->kept->program);
}

static Parts gather_parts(const Kept *home) {
    Parts parts = {0};
    FILE *stream = report_unless_allocated(open_memstream(&parts.bytes, &parts.size));
    pthread_mutex_lock(&lock);
    FOR_EACH_KEPT(kept) {
        if (!link_together(home, kept))
            continue;
        const CusimKeptCode *code = kept->module->kept;
        parts.home = kept == home ? parts.count : parts.home;
        parts.codes = (const CusimKeptCode **)report_unless_allocated(
            realloc((void *)parts.codes, (parts.count + 1) * sizeof(void *)));
        parts.codes[parts.count++] = code;
        fwrite(&code->size, sizeof code->size, 1, stream);
        fwrite(code->bitcode, code->size, 1, stream);
    }
    pthread_mutex_unlock(&lock);
    report_unless_allocated(ferror(stream) ? NULL : stream);
    fclose(stream);
    return parts;
}

static const void *find_import(const char *name, const void *data) {
    const Parts *parts = data;
    const char *numbers = NULL;
    while ((name = strstr(name, IMPORT_MARK)))
        numbers = name++ + strlen(IMPORT_MARK);
    if (!numbers)
        return NULL;
    char *rest;
    const CusimKeptCode *code = parts->codes[strtoul(numbers, &rest, 10)];
    return code->imports[strtoul(rest + 1, NULL, 10)];
}

// What is to be made. Each form but the loops form has a flag.
typedef struct Order {
    const char *what, *kernels, *flag;
} Order;

static const char checked_flag[] = "--checked", screen_flag[] = "--screened",
                  threads_flag[] = "--count-threads", gangs_flag[] = "--count-gangs";

static void fail_to_make(Order order, int status, const char *reason) {
    static atomic_bool warned;
    reason = jit_error_in(reason) ? jit_error_in(reason) : reason;
    reason = reason ? reason : "the compiler was killed";
    if (order.flag == checked_flag || order.flag == threads_flag)
        report_fatal(status == EXIT_CUSIM_BUG ? EXIT_CUSIM_BUG : EXIT_UNSUPPORTED,
                     "cannot compile %s for the %s: %s", order.what,
                     order.flag == checked_flag ? "checker" : "profiler", reason);
    if (!atomic_exchange(&warned, true))
        report_message(
            "warning: cannot compile %s for the loops engine, so it runs more slowly: %s",
            order.what, reason);
}

// One at a time, so that threads that want the same form find it in the cache.
static char *run_compiler(const Parts *parts, Order order, JitResult *result) {
    static pthread_mutex_t compiling = PTHREAD_MUTEX_INITIALIZER;
    char home[24];
    snprintf(home, sizeof home, "%zu", parts->home);
    const char *words[9] = {NULL, FORMS_COMMAND, "--part", home}, **next = words + 4;
    if (order.flag)
        *next++ = order.flag;
    if (device_options()->nans)
        *next++ = "--nans";
    if (order.kernels) {
        *next++ = "--kernels";
        *next = order.kernels;
    }
    pthread_mutex_lock(&compiling);
    uint64_t start = clock_now();
    monitor_pause_timeout();
    char *log = jit_run(words, parts->bytes, parts->size, result);
    monitor_resume_timeout();
    tasks_discount_since(start);
    pthread_mutex_unlock(&compiling);
    return log;
}

// Null if the run must do without.
static const CusimMadeForms *make(Kept *kept, Order order) {
    if (!jit_is_installed()) {
        fail_to_make(order, EXIT_UNSUPPORTED,
                     "the cusim command is not installed with this libcusim; install it, or build "
                     "the program with --all-forms");
        return NULL;
    }
    Parts parts = gather_parts(kept);
    JitResult result;
    char *log = run_compiler(&parts, order, &result);
    const CusimMadeForms *forms = NULL;
    Library library;
    if (result.verdict.status) {
        fail_to_make(order, result.verdict.status, log);
    } else if (!library_open(&library, &result)) {
        fail_to_make(order, EXIT_UNSUPPORTED, dlerror());
    } else {
        library_bind(&library, find_import, &parts);
        forms = *library.first;
        Made *made = report_unless_allocated(malloc(sizeof *made));
        made->library = library;
        pthread_mutex_lock(&lock);
        SLIST_INSERT_HEAD(&kept->libraries, made, link);
        pthread_mutex_unlock(&lock);
    }
    free(log);
    free(parts.bytes);
    free((void *)parts.codes);
    return forms;
}

// ---- Choosing ----

// No checked form that was made ahead looks for NaNs.
static bool lacks_form(const CusimKernel *kernel) {
    if (device_options()->check)
        return device_options()->nans || !kernel->forms[CUSIM_FORM_CHECKED].entry;
    const CusimLoopsForm *form = kernel->forms[CUSIM_FORM_LOOPS].loops;
    if (!form || !jit_wants_loops())
        return false;
    return form->entry ? form->vectors > vectors_of_this_cpu()
                       : strcmp(form->obstacle, DEFERRED_OBSTACLE) == 0;
}

static bool is_needed_at_once(void) {
    return device_options()->check || device_options()->engine == ENGINE_LOOPS;
}

typedef struct Batch {
    size_t count;
    uint32_t kernels[MOST_IN_BATCH];
} Batch;

static bool is_lacking(const CusimKernel *kernel, const char *flag) {
    const Demand *demand = kernel->cost->note;
    return flag == threads_flag ? !demand->by_threads.counting
                                : !demand->is_made && lacks_form(kernel);
}

static void choose_batch(Kept *kept, uint32_t first, const char *flag, Batch *batch) {
    const CusimModule *module = kept->module;
    uint64_t effort = module->kernels[first].cost->effort,
             most = flag || is_needed_at_once() ? kept->batch : 0;
    kept->batch = most < UINT32_MAX ? 2 * most : most;
    batch->count = 1;
    batch->kernels[0] = first;
    pthread_mutex_lock(&lock);
    for (uint32_t step = 1; step < module->kernel_count && batch->count < MOST_IN_BATCH; step++) {
        uint32_t next = (first + step) % module->kernel_count;
        const CusimKernel *kernel = &module->kernels[next];
        if (is_lacking(kernel, flag) && effort + kernel->cost->effort <= most) {
            effort += kernel->cost->effort;
            batch->kernels[batch->count++] = next;
        }
    }
    pthread_mutex_unlock(&lock);
}

// Makes a form of the kernel, and of the others that it puts in the batch.
static const CusimMadeForms *make_batch(Demand *demand, const char *name, const char *flag,
                                        Batch *batch) {
    Kept *kept = demand->owner;
    choose_batch(kept, (uint32_t)(demand - kept->demands), flag, batch);
    char numbers[MOST_IN_BATCH * sizeof "4294967295"], *end = numbers;
    for (size_t i = 0; i < batch->count; i++)
        end += sprintf(end, i ? ",%u" : "%u", batch->kernels[i]);
    return make(kept, (Order){name, numbers, flag});
}

static const CusimLoopsForm not_compiled = {.obstacle = "it could not be compiled for that engine"};

static void make_kernel(Demand *demand, const char *name) {
    static const CusimLoopsForm mixed = {.obstacle =
                                             "it calls another file, and one is built with -G"};
    Batch batch;
    const CusimMadeForms *forms =
        make_batch(demand, name, device_options()->check ? checked_flag : NULL, &batch);
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < batch.count; i++) {
        Demand *served = &demand->owner->demands[batch.kernels[i]];
        if (served->is_made)
            continue;
        served->made = forms ? forms->kernels[i] : (CusimKernelForm){.loops = &not_compiled};
        served->made.loops = served->made.loops ? served->made.loops : &mixed;
        served->is_made = true;
    }
    pthread_mutex_unlock(&lock);
}

static Kept *find_lacking_functions(void) {
    pthread_mutex_lock(&lock);
    Kept *kept = TAILQ_FIRST(&modules);
    while (kept && kept->has_functions)
        kept = TAILQ_NEXT(kept, link);
    pthread_mutex_unlock(&lock);
    return kept;
}

// A pointer may name a function of any module.
static void make_functions(void) {
    for (Kept *home; (home = find_lacking_functions());) {
        const CusimMadeForms *forms =
            make(home, (Order){"the functions that pointers name", NULL, checked_flag});
        for (uint32_t i = 0; forms && i < forms->function_count; i++) {
            CusimFunction *row = (CusimFunction *)module_find_function(forms->functions[i].plain);
            if (row && (!row->checked || device_options()->nans))
                row->checked = forms->functions[i].checked;
        }
        pthread_mutex_lock(&lock);
        FOR_EACH_KEPT(kept)
        if (link_together(home, kept))
            kept->has_functions = true;
        pthread_mutex_unlock(&lock);
    }
}

// A few threads may walk a large array, so the memory that the parameters point into counts too.
static double work_of(const CusimKernel *kernel, double threads, const char *parameters) {
    const CusimKernelCost *cost = kernel->cost;
    double work = threads * (double)cost->for_thread;
    const void *pointer;
    for (size_t at = 0; cost->for_word && at + sizeof pointer <= kernel->parameter_bytes;
         at += sizeof pointer) {
        memcpy((void *)&pointer, parameters + at, sizeof pointer);
        Allocation found;
        if (pointer && memory_find(pointer, &found))
            work += (double)found.size / sizeof(uint32_t) * (double)cost->for_word;
    }
    return work;
}

static bool has_paid(const CusimKernel *kernel, double work, _Atomic uint64_t *count) {
    uint64_t price = PRICE_TO_START + PRICE_TO_WIDEN * kernel->cost->effort;
    return (*count += work < (double)price ? (uint64_t)work : price) >= price;
}

// Counts the launch, and says whether the kernel's form is due; if so, it has been made.
static bool make_if_due(const CusimKernel *kernel, double threads, const void *parameters,
                        _Atomic uint64_t *count) {
    Demand *demand = kernel->cost->note;
    if (!is_needed_at_once() && !has_paid(kernel, work_of(kernel, threads, parameters), count))
        return false;
    if (!demand->is_made)
        make_kernel(demand, kernel->site.name);
    return true;
}

// Null if there is nothing more to do for the kernel.
static Demand *open_demand(const CusimKernel *kernel) {
    if (device_options()->check && !(kernel->flags & CUSIM_KERNEL_LISTS_SHARED))
        make_functions();
    Demand *demand = kernel->cost ? kernel->cost->note : NULL;
    if (!demand || demand->is_provided)
        return NULL;
    pthread_mutex_lock(&lock);
    bool lacks = !demand->is_provided && lacks_form(kernel);
    demand->is_provided = !lacks;
    pthread_mutex_unlock(&lock);
    return lacks ? demand : NULL;
}

void forms_anticipate(const CusimKernel *kernel, double threads, const void *parameters) {
    Demand *demand = device_was_forked() ? NULL : open_demand(kernel);
    if (demand)
        make_if_due(kernel, threads, parameters, &demand->queued);
}

void forms_provide(const CusimKernel *kernel, double threads, const void *parameters) {
    Demand *demand = open_demand(kernel);
    if (!demand || !make_if_due(kernel, threads, parameters, &demand->run))
        return;
    // Another stream's launch may be reading it.
    CusimKernelForm *form =
        (CusimKernelForm *)&kernel
            ->forms[device_options()->check ? CUSIM_FORM_CHECKED : CUSIM_FORM_LOOPS];
    pthread_mutex_lock(&lock);
    __atomic_store(form, &demand->made, __ATOMIC_RELEASE);
    demand->is_provided = true;
    pthread_mutex_unlock(&lock);
}

static const CusimMadeForms *make_alone(const CusimKernel *kernel, const char *flag) {
    const Demand *demand = kernel->cost->note;
    char number[sizeof "4294967295"];
    snprintf(number, sizeof number, "%u", (uint32_t)(demand - demand->owner->demands));
    return make(demand->owner, (Order){kernel->site.name, number, flag});
}

ScreenForm *forms_screen(const CusimKernel *kernel, double threads, const void *parameters,
                         bool is_queued) {
    static const CusimLoopsForm none = {.obstacle = "it has no form for the screen"};
    Demand *demand = kernel->cost && !device_was_forked() ? kernel->cost->note : NULL;
    if (!demand || !kernel->forms[CUSIM_FORM_LOOPS].loops || !jit_is_installed())
        return NULL;
    double work = work_of(kernel, threads, parameters);
    if (device_options()->engine != ENGINE_LOOPS &&
        !has_paid(kernel, CHECKED_SLOWDOWN * work, is_queued ? &demand->queued : &demand->run))
        return NULL;
    if (!is_queued)
        demand->screen.work = work;
    if (__atomic_load_n(&demand->screen.loops, __ATOMIC_ACQUIRE))
        return &demand->screen;
    const CusimMadeForms *forms = make_alone(kernel, screen_flag);
    const CusimLoopsForm *made = forms && forms->kernels->loops ? forms->kernels->loops : &none,
                         *missing = NULL;
    __atomic_compare_exchange_n(&demand->screen.loops, &missing, made, false, __ATOMIC_SEQ_CST,
                                __ATOMIC_SEQ_CST);
    return &demand->screen;
}

// ---- Counting forms ----

// Another thread may have been first.
static void keep_counting_form(NotedForm *noted, const void *made) {
    pthread_mutex_lock(&lock);
    if (!noted->counting)
        __atomic_store_n(&noted->counting, made, __ATOMIC_RELEASE);
    pthread_mutex_unlock(&lock);
}

NotedForm *forms_count_by_gangs(const CusimKernel *kernel, double threads, const void *parameters,
                                bool is_queued) {
    static const CountingForm failed = {.loops = &not_compiled};
    Demand *demand = kernel->cost && !device_was_forked() ? kernel->cost->note : NULL;
    if (!demand || !jit_wants_loops() ||
        (device_options()->engine != ENGINE_LOOPS &&
         !has_paid(kernel, CHECKED_SLOWDOWN * work_of(kernel, threads, parameters),
                   is_queued ? &demand->queued : &demand->run)))
        return NULL;
    if (!__atomic_load_n(&demand->by_gangs.counting, __ATOMIC_ACQUIRE)) {
        const CusimMadeForms *forms = make_alone(kernel, gangs_flag);
        keep_counting_form(&demand->by_gangs,
                           forms ? (const void *)forms->kernels->loops : &failed);
    }
    return &demand->by_gangs;
}

NotedForm *forms_count_by_threads(const CusimKernel *kernel) {
    Demand *demand = kernel->cost && !device_was_forked() ? kernel->cost->note : NULL;
    if (demand && !__atomic_load_n(&demand->by_threads.counting, __ATOMIC_ACQUIRE)) {
        Batch batch;
        const CusimMadeForms *forms = make_batch(demand, kernel->site.name, threads_flag, &batch);
        for (size_t i = 0; i < batch.count; i++)
            keep_counting_form(&demand->owner->demands[batch.kernels[i]].by_threads,
                               forms->kernels[i].loops);
    }
    return demand ? &demand->by_threads : NULL;
}
