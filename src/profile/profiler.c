// Gives each profiled launch its counting form, and each of its workers tallies in the sheet.
#include "abi/shared_layout.h"
#include "check/report/filter.h"
#include "profile/sheet.h"
#include "profile/worker.h"
#include "sim/device/listener.h"
#include "sim/host/forms.h"
#include "sim/host/launch.h"
#include "sim/kernel/running.h"
#include "sim/loops/engine_loops.h"

#include <stdlib.h>
#include <string.h>

THREAD_LOCAL char *cusim_profile_tallies;
THREAD_LOCAL const Launch *profiled_launch;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

// The note of a form.
typedef struct ProfiledForm {
    uint64_t record;
    ShapeRecord *shapes;
    TalliesRecord *idle_tallies;
} ProfiledForm;

// The static variables, and then dynamic shared memory.
static SharedPlace place_shared(const Launch *launch, SharedLayout *layout, uint32_t index) {
    const CusimKernel *kernel = launch->kernel;
    if (index < kernel->shared_count)
        return shared_layout_add(layout, kernel->shared[index]->size,
                                 kernel->shared[index]->alignment);
    return (SharedPlace){round_up(layout->gpu_bytes, kernel->shared_alignment ?: WIDEST_ACCESS),
                         launch->dynamic_offset};
}

static SheetPlace place_of(const Launch *launch, const CusimSite *site) {
    CusimSite shown = *running_place(launch, site);
    shown.name = site->name;
    return sheet_place(&shown);
}

// `form` is null if the kernel has none.
static uint64_t write_kernel(const Launch *launch, const CountingForm *form) {
    const CusimKernel *kernel = launch->kernel;
    uint32_t spots = form ? form->spot_count : 0, variables = kernel->shared_count + 1;
    size_t size =
        sizeof(KernelRecord) + spots * sizeof(SheetSpot) + variables * sizeof(SheetVariable);
    KernelRecord *draft = report_unless_allocated(malloc(size));
    *draft = (KernelRecord){{RECORD_KERNEL, 0}, place_of(launch, &kernel->site), spots,
                            variables,          form ? form->tally_bytes : 0,    !form};
    for (uint32_t i = 0; i < spots; i++) {
        const Spot *spot = &form->spots[i];
        draft->spots[i] = (SheetSpot){place_of(launch, &spot->site), spot->kind, spot->tally,
                                      spot->amount, spot->row};
    }
    SharedLayout layout = {0};
    for (uint32_t i = 0; i < variables; i++)
        ((SheetVariable *)(draft->spots + spots))[i] = (SheetVariable){
            sheet_place(i < kernel->shared_count ? &kernel->shared[i]->site : &(CusimSite){0}),
            place_shared(launch, &layout, i).gpu_offset};
    uint64_t offset = sheet_end(memcpy(sheet_begin(RECORD_KERNEL, size), draft, size));
    free(draft);
    return offset;
}

static Shape shape_of(const Launch *launch) {
    Architecture architecture = device_architecture(launch->device);
    size_t shared = launch_static_shared(launch->kernel) + launch->dynamic_shared;
    unsigned threads = launch->block_threads;
    unsigned blocks =
        device_blocks_per_multiprocessor(launch->device, threads, shared, WHOLE_CARVEOUT);
    unsigned most_warps = architecture.threads_per_multiprocessor / WARP_SIZE;
    Limit limit = blocks == most_warps / (round_up(threads, WARP_SIZE) / WARP_SIZE)
                      ? LIMITED_BY_THREADS
                  : blocks == architecture.blocks_per_multiprocessor ? LIMITED_BY_BLOCKS
                                                                     : LIMITED_BY_SHARED;
    return (Shape){launch->grid, launch->block, (uint32_t)shared, architecture.version,
                   blocks,       most_warps,    .limit = limit};
}

static void count_launch(ProfiledForm *owner, const Launch *launch) {
    Shape shape = shape_of(launch);
    ShapeRecord *record = owner->shapes;
    while (record && (record->shape.shared_bytes != shape.shared_bytes ||
                      memcmp(&record->shape.block, &shape.block, sizeof shape.block) != 0))
        record = record->next;
    if (!record) {
        record = sheet_begin(RECORD_SHAPE, sizeof *record);
        *record = (ShapeRecord){record->head, owner->record, owner->shapes, shape};
        sheet_end(&record->head);
        owner->shapes = record;
    }
    record->shape.launches++;
    record->shape.blocks += launch->block_count;
}

// ---- The launch's hooks ----

static bool anticipate(const CusimKernel *kernel, double threads, const void *parameters) {
    if (!filter_note_launch(kernel->site.name))
        return false;
    const NotedForm *gangs = forms_count_by_gangs(kernel, threads, parameters, true);
    if (!gangs || !gangs->counting->loops->entry)
        forms_count_by_threads(kernel);
    return true;
}

// One in C has no note, and so a record for each launch until it is known here.
static void note_uncounted(const Launch *launch) {
    static const CusimKernel *recent[64];
    const CusimKernel **known = &recent[(uintptr_t)launch->kernel / sizeof *launch->kernel % 64];
    pthread_mutex_lock(&lock);
    if (*known != launch->kernel)
        write_kernel(launch, NULL);
    *known = launch->kernel;
    pthread_mutex_unlock(&lock);
}

static NotedForm *choose_form(Launch *launch) {
    const CusimKernel *kernel = launch->kernel;
    NotedForm *gangs = forms_count_by_gangs(
        kernel, (double)launch->block_count * launch->block_threads, launch->parameters, false);
    if (gangs) {
        launch->loops_obstacle = loops_form_obstacle(launch, gangs->counting->loops);
        if (!launch->loops_obstacle)
            return gangs;
    }
    return forms_count_by_threads(kernel);
}

static bool take(Launch *launch) {
    if (!filter_note_launch(launch->kernel->site.name))
        return false;
    NotedForm *noted = choose_form(launch);
    if (!noted) {
        note_uncounted(launch);
        return false;
    }
    launch->note = noted;
    launch->is_profiled = true;
    launch->entry = noted->counting->entry;
    launch->counting_form = noted->counting->loops;
    launch->is_serial = noted->counting->depends_on_order;
    return true;
}

// ---- Events ----

static void on_launch_began(Launch *launch) {
    if (!launch->is_profiled)
        return;
    NotedForm *noted = launch->note;
    pthread_mutex_lock(&lock);
    if (!noted->note) {
        noted->note = report_unless_allocated(calloc(1, sizeof(ProfiledForm)));
        ((ProfiledForm *)noted->note)->record = write_kernel(launch, noted->counting);
    }
    count_launch(noted->note, launch);
    pthread_mutex_unlock(&lock);

    uint32_t variables = launch->kernel->shared_count + (launch->dynamic_shared > 0);
    ProfiledLaunch *own = launch->note =
        report_unless_allocated(malloc(sizeof *own + variables * sizeof(Shift)));
    *own = (ProfiledLaunch){noted->note, .form = noted->counting};
    SharedLayout layout = {0};
    int64_t distance = 0;
    for (uint32_t i = 0; i < variables; i++) {
        SharedPlace place = place_shared(launch, &layout, i);
        if ((int64_t)(place.offset - place.gpu_offset) != distance) {
            distance = (int64_t)(place.offset - place.gpu_offset);
            own->shifts[own->shift_count++] = (Shift){(int64_t)place.offset, distance};
        }
    }
}

static void on_launch_ended(Launch *launch) {
    if (launch->is_profiled)
        free(launch->note);
}

static void on_worker_began(Launch *launch) {
    if (!launch->is_profiled)
        return;
    const ProfiledLaunch *own = launch->note;
    pthread_mutex_lock(&lock);
    TalliesRecord *record = own->owner->idle_tallies;
    if (!record) {
        record = sheet_begin(RECORD_TALLIES, sizeof *record + own->form->tally_bytes);
        record->kernel = own->owner->record;
        sheet_end(&record->head);
    }
    own->owner->idle_tallies = record->next;
    pthread_mutex_unlock(&lock);
    cusim_profile_tallies = record->tallies;
    profiled_launch = launch;
}

static void on_worker_ended(Launch *launch) {
    if (!launch->is_profiled)
        return;
    lockstep_end_worker();
    ProfiledForm *owner = ((ProfiledLaunch *)launch->note)->owner;
    TalliesRecord *record =
        (TalliesRecord *)(cusim_profile_tallies - offsetof(TalliesRecord, tallies));
    pthread_mutex_lock(&lock);
    record->next = owner->idle_tallies;
    owner->idle_tallies = record;
    pthread_mutex_unlock(&lock);
    profiled_launch = NULL;
}

static bool start(const Options *options) {
    static const LaunchProfiler hooks = {anticipate, take};
    if (!options->profile)
        return false;
    filter_start(options);
    launch_set_profiler(&hooks);
    return true;
}

__attribute__((constructor(101))) static void offer(void) {
    static Listener listener = {
        .start = start,
        .launch_began = on_launch_began,
        .launch_ended = on_launch_ended,
        .worker_began = on_worker_began,
        .worker_ended = on_worker_ended,
        .block_began = lockstep_begin_block,
        .block_ended = lockstep_end_block,
        .bulk_copy_started = requests_count_bulk_copy,
    };
    listener_offer(&listener);
}
