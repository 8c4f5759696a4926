// Tensor copies. A box is a list of rows, each contiguous in global memory. In shared memory they
// follow each other, but a row that is narrower than its swizzle's span takes up all of that. The
// swizzle then exchanges 16-byte units, by the bits of their shared address.
#include "sim/device/listener.h"
#include "sim/kernel/thread.h"
#include "sim/ops/bulk_copy.h"

// An interleaved tensor has one more axis in front, whose only element is a slice.
enum { MOST_AXES = TENSOR_MOST_RANK + 1 };

typedef struct Axis {
    int64_t size;
    uint64_t stride;
    int64_t at, offset; // the row that is next lies at their sum
    int64_t first, end; // between which `at` goes round
    uint32_t step;
} Axis;

typedef struct Box {
    unsigned axis_count;
    Axis axes[MOST_AXES]; // the first is the row's
    size_t rows, row_bytes, pitch;
    uintptr_t swizzle; // the address bits that change
    bool loads;
    CopyPlan *plan;
} Box;

static Axis tiled_axis(const TensorMap *map, const TensorPlace *place, unsigned axis) {
    uint32_t step = axis || map->interleave ? map->steps[axis] : 1;
    int64_t at = place->coordinates[axis];
    uint64_t stride =
        axis ? map->strides[axis - 1] : tensor_map_slice(map) ?: tensor_map_element_size(map);
    return (Axis){tensor_map_size(map, axis),
                  stride,
                  at,
                  0,
                  at,
                  at + (int64_t)tensor_map_count(map, axis) * step,
                  step};
}

// The pixels go through the bounding box of one image after another.
static void follow_pixels(Box *box, const Thread *self, const TensorMap *map, uint64_t offsets) {
    for (unsigned i = 1; i < map->last_axis; i++, offsets >>= 16) {
        Axis *axis = &box->axes[i];
        axis->first = map->lower_corner[i - 1];
        axis->end = axis->size + map->upper_corner[i - 1];
        axis->offset = (uint16_t)offsets;
        if (axis->at < axis->first || axis->at >= axis->end)
            cusim_abi_misuse(self->site, "a first pixel between the corners of its tensor map");
    }
    box->axes[map->last_axis].end = INT64_MAX;
    box->axes[map->last_axis].step = 1;
    box->rows = map->box[1];
}

static Box find_box(const BulkCopy *copy, const TensorMap *map, const TensorPlace *place) {
    Box box = {.rows = 1, .loads = copy->mbarrier};
    if (map->interleave)
        box.axes[box.axis_count++] = (Axis){.size = 1, .stride = tensor_map_slice(map), .end = 1};
    for (unsigned axis = 0; axis <= map->last_axis; axis++) {
        box.rows *= box.axis_count ? tensor_map_count(map, axis) : 1;
        box.axes[box.axis_count++] = tiled_axis(map, place, axis);
    }
    if (map->is_im2col)
        follow_pixels(&box, copy->thread, map, place->offsets);
    size_t span = tensor_map_span(map);
    box.row_bytes = (size_t)(box.axes->end - box.axes->at) * box.axes->stride;
    box.pitch = span ?: box.row_bytes;
    box.swizzle = span ? span - TENSOR_UNIT : 0;
    return box;
}

// `global` is 0 for what lies outside the tensor, which a store leaves out.
static void add_part(const Box *box, char *shared, uintptr_t global, size_t size) {
    enum { SWIZZLE_SHIFT = 3 }; // from the number of a 128-byte line to that of a unit
    for (size_t done = 0, part; done < size && (global || box->loads); done += part) {
        uintptr_t address = (uintptr_t)shared + done;
        part = box->swizzle ? TENSOR_UNIT - address % TENSOR_UNIT : size;
        part = part < size - done ? part : size - done;
        address ^= address >> SWIZZLE_SHIFT & box->swizzle;
        char *near = shared + (ptrdiff_t)(address - (uintptr_t)shared);
        // NOLINTNEXTLINE(performance-no-int-to-ptr): a map holds it as a number
        char *far = global ? (char *)(global + done) : NULL;
        copy_plan_add(box->plan, box->loads ? near : far, box->loads ? far : near, part);
    }
}

static int64_t clamp(int64_t value, int64_t least, int64_t most) {
    return value < least ? least : value > most ? most : value;
}

static void add_row(const Box *box, char *shared, uintptr_t global) {
    const Axis *row = box->axes;
    int64_t first = clamp(0, row->at, row->end), end = clamp(row->size, first, row->end);
    for (const Axis *axis = row + 1; axis < row + box->axis_count; axis++) {
        int64_t at = axis->at + axis->offset;
        global += (uint64_t)at * axis->stride;
        end = at >= 0 && at < axis->size ? end : first;
    }
    size_t before = (size_t)(first - row->at) * row->stride,
           inside = (size_t)(end - first) * row->stride;
    add_part(box, shared, 0, before);
    add_part(box, shared + before, global + (uint64_t)first * row->stride, inside);
    add_part(box, shared + before + inside, 0, box->row_bytes - before - inside);
}

static CopyPlan *plan_box(Box box, char *shared, uintptr_t global) {
    // Each edge of the tensor may split a run.
    box.plan = copy_plan_create(box.rows * (2 + (box.swizzle ? box.row_bytes / TENSOR_UNIT : 1)));
    box.plan->global = (const char *)global; // NOLINT(performance-no-int-to-ptr): as above
    box.plan->global_size = box.axes->stride;
    for (const Axis *axis = box.axes; axis < box.axes + box.axis_count; axis++)
        box.plan->global_size += (uint64_t)(axis->size - 1) * axis->stride;
    for (size_t row = 0; row < box.rows; row++) {
        add_row(&box, shared + row * box.pitch, global);
        for (Axis *axis = box.axes + 1;
             axis < box.axes + box.axis_count && (axis->at += axis->step) >= axis->end; axis++)
            axis->at = axis->first;
    }
    return box.plan;
}

// To nearest even.
static void round_to_tf32(const CopyPlan *plan, const CopyRun *run) {
    enum { DROPPED_BITS = 13, DROPPED = (1 << DROPPED_BITS) - 1, INFINITE = 0x7f800000 };
    (void)plan;
    for (size_t at = 0; at < run->size; at += sizeof(uint32_t)) {
        uint32_t bits;
        memcpy(&bits, run->from + at, sizeof bits);
        bits = (bits & INT32_MAX) > INFINITE ? INT32_MAX
                                             : bits + DROPPED / 2 + (bits >> DROPPED_BITS & 1);
        bits &= ~(uint32_t)DROPPED;
        memcpy(run->to + at, &bits, sizeof bits);
    }
}

// A CUSIM_ATOMIC, or 0.
static uint32_t find_reduction(const BulkCopy *copy, TensorType type) {
    enum {
        BITS = 1 << CUSIM_ATOMIC_AND | 1 << CUSIM_ATOMIC_OR | 1 << CUSIM_ATOMIC_XOR,
        ORDER = 1 << CUSIM_ATOMIC_MIN | 1 << CUSIM_ATOMIC_MAX,
        WRAP = 1 << CUSIM_ATOMIC_INC | 1 << CUSIM_ATOMIC_DEC,
        ADD = 1 << CUSIM_ATOMIC_ADD,
    };
    static const struct {
        CusimAtomicType type;
        unsigned operations;
    } types[TENSOR_TYPE_COUNT] = {
        [TENSOR_U32] = {CUSIM_TYPE_U32, ADD | ORDER | BITS | WRAP},
        [TENSOR_S32] = {CUSIM_TYPE_I32, ADD | ORDER | BITS},
        [TENSOR_U64] = {CUSIM_TYPE_U64, ADD | ORDER | BITS},
        [TENSOR_S64] = {CUSIM_TYPE_I64, ORDER | BITS},
        [TENSOR_F16] = {CUSIM_TYPE_F16, ADD | ORDER},
        [TENSOR_BF16] = {CUSIM_TYPE_BF16, ADD | ORDER},
        [TENSOR_F32] = {CUSIM_TYPE_F32, ADD},
        [TENSOR_F32_FTZ] = {CUSIM_TYPE_F32, ADD},
        [TENSOR_TF32] = {CUSIM_TYPE_F32, ADD},
        [TENSOR_TF32_FTZ] = {CUSIM_TYPE_F32, ADD},
        [TENSOR_F64] = {CUSIM_TYPE_F64, ADD},
    };
    CusimAtomicOp op = (CusimAtomicOp)(copy->how & 0xff);
    if (!op)
        return 0;
    if (!(types[type].operations >> op & 1))
        cusim_abi_misuse(copy->thread->site, "a reduction that the tensor map's type has");
    if (type >= TENSOR_F16 && op != CUSIM_ATOMIC_ADD)
        op = op == CUSIM_ATOMIC_MIN ? CUSIM_ATOMIC_NANMIN : CUSIM_ATOMIC_NANMAX;
    return CUSIM_ATOMIC(op, types[type].type, 0, 0);
}

static void check_map(const BulkCopy *copy, const TensorMap *map, const TensorPlace *place) {
    Thread *self = copy->thread;
    const char *feature = tensor_map_missing_feature(map);
    if (feature)
        cusim_abi_unsupported(self->site, feature);
    const char *rule = tensor_map_broken_rule(map);
    if (rule || !map->address) {
        Finding finding = {.kind = KIND_INVALID_ARGUMENT};
        finding_add(&finding, self->site,
                    "%s copies with a tensor map that is not valid: it needs %s",
                    thread_name(self).text, rule ?: "an address");
        thread_fail(self, STATUS_LAUNCH_FAILURE, &finding);
    }
    if (place->rank != map->last_axis + 1u || !map->is_im2col != !(copy->how & CUSIM_COPY_IM2COL))
        cusim_abi_misuse(self->site, "a tensor map of the same rank and mode");
    if (!map->interleave &&
        (uint32_t)place->coordinates[0] * tensor_map_element_size(map) % TENSOR_UNIT)
        cusim_abi_misuse(self->site, "a first coordinate that is a multiple of 16 bytes");
    for (unsigned axis = 0; !copy->mbarrier && axis < place->rank; axis++)
        if (place->coordinates[axis] < 0)
            cusim_abi_misuse(self->site, "coordinates that are not negative, in a store");
}

void bulk_copy_tensor(BulkCopy copy, const TensorMap *map, const TensorPlace *place) {
    enum { SHARED_ALIGNMENT = 128, NAN_FILL = 0x7ff7 };
    check_map(&copy, map, place);
    async_copy_require_alignment(copy.thread, copy.shared, SHARED_ALIGNMENT, copy.mbarrier);
    uint32_t reduction = find_reduction(&copy, map->type);
    Box box = find_box(&copy, map, place);
    while (bulk_copy_next_block(&copy)) {
        CopyPlan *plan = plan_box(box, copy.shared, map->address);
        plan->fill = map->fills_with_nan ? NAN_FILL : 0;
        if (reduction)
            bulk_copy_reduce(plan, reduction,
                             map->type != TENSOR_F32_FTZ && map->type != TENSOR_TF32_FTZ);
        else if (box.loads && map->type >= TENSOR_TF32)
            plan->combine = round_to_tf32;
        copy.start(&copy, plan);
    }
}

void cusim_abi_copy_tensor(const CusimSite *site, uint32_t how, void *shared, const void *map,
                           uint32_t rank, void *mbarrier, uint32_t blocks, int32_t x0, int32_t x1,
                           int32_t x2, int32_t x3, int32_t x4, uint64_t offsets) {
    Thread *self = thread_enter(site);
    TensorMap fields;
    memcpy(&fields, cusim_abi_access(site, map, (void *)map, TENSOR_MAP_ALIGNMENT), sizeof fields);
    bulk_copy_tensor((BulkCopy){self, how, blocks, shared, mbarrier, bulk_copy_start_plainly, NULL},
                     &fields, &(TensorPlace){rank, {x0, x1, x2, x3, x4}, offsets});
}

void cusim_abi_tensor_map_fence(const CusimSite *site, const void *map) {
    Thread *self = thread_enter(site);
    ANNOUNCE(tensor_map_fenced, self, map);
}
