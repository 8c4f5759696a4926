// Asks for memory that a later block or lap will most likely want. A block that reads, then
// computes, then writes would leave the CPU's own prefetcher idle for much of the time, and that
// cannot follow a grid-stride loop at all.
#include "compiler/loops_form/widener.h"

static bool is_block_index(const Shapes *shapes, Value value, Value detail) {
    (void)detail;
    return built_in_axis(shapes->candidate->lowering, value, "cusim_blockIdx") >= 0;
}

static bool is_same(const Shapes *shapes, Value value, Value wanted) {
    (void)shapes;
    return value == wanted;
}

// How many bytes it moves on in each lap, or null if that is not known.
static Value stride_of(Widener *widener, Value address) {
    const Loop *loop = widener->flow.nodes[widener->at].loop;
    const Shapes *shapes = &widener->shapes;
    FOR_EACH_PHI(phi, loop ? loop->header : NULL) {
        int64_t step = shape_of(shapes, phi).step;
        for (unsigned i = 0; step > 0 && i < LLVMCountIncoming(phi); i++) {
            Value next = LLVMGetIncomingValue(phi, i);
            if (!is_addition(next) ||
                (LLVMGetOperand(next, 0) != phi && LLVMGetOperand(next, 1) != phi))
                continue;
            Value by = LLVMGetOperand(next, LLVMGetOperand(next, 0) == phi);
            bool is_ready = !LLVMIsAInstruction(by) ||
                            !loop_contains(&widener->flow.nest, loop, LLVMGetInstructionParent(by));
            if (is_ready && is_uniform(shapes, by) &&
                is_computed_from(shapes, address, is_same, phi))
                return BUILD(
                    widener, Mul,
                    BUILD(widener, IntCast2, scalar_of(widener, by), widener->lowering->i64, true),
                    ir_i64(widener->lowering, (uint64_t)(shape_of(shapes, address).step / step)));
        }
    }
    return NULL;
}

void prefetch_ahead(Widener *widener, Value address) {
    enum { LINE = 64, DISTANCE = 2048, DISTANCE_IN_ROWS = 1024, READ = 0, KEEP = 3, DATA = 1 };
    Lowering *lowering = widener->lowering;
    int64_t step = shape_of(&widener->shapes, address).step;
    if (step <= 0 || is_on_chip(&widener->shapes, address) ||
        !is_computed_from(&widener->shapes, address, is_block_index, NULL))
        return;
    Value distance = ir_i64(lowering, widener->candidate->tells_rows ? DISTANCE_IN_ROWS : DISTANCE);
    Value stride = stride_of(widener, address);
    if (stride)
        distance = INTRINSIC(widener, "llvm.smax", lowering->i64, distance, stride);
    Value start =
        BUILD(widener, IntToPtr, BUILD(widener, Add, lane_zero_of(widener, address), distance),
              lowering->pointer);
    for (int64_t done = 0; done < step * widener->width; done += LINE)
        IR_CALL(lowering, "llvm.prefetch.p0", lowering->void_type,
                ir_at_offset(lowering, start, (uint64_t)done), ir_i32(lowering, READ),
                ir_i32(lowering, KEEP), ir_i32(lowering, DATA));
}
