// Clusters, and the other controls that came with them.
#include "compiler/ptx/operation.h"

// A shared address, or else a generic one, as the latter.
static Value generic_address(const PtxOperation *op) {
    Value address = ptx_resize(op, op->in[0], 64, false);
    return ptx_has(op, "shared::cluster") ? PTX_BUILD(op, Add, ptx_shared_origin(op), address)
                                          : address;
}

Value ptx_emit_map_address(PtxOperation *op) {
    Lowering *lowering = op->lowering;
    Value mapped =
        ir_to_word(lowering, IR_CALL(lowering, "cusim_abi_cluster_map", lowering->pointer,
                                     ir_from_word(lowering, generic_address(op), lowering->pointer),
                                     op->in[1]));
    if (ptx_has(op, "shared::cluster"))
        mapped = PTX_BUILD(op, Sub, mapped, ptx_shared_origin(op));
    return ptx_resize(op, mapped, op->types[0]->bits, false);
}

Value ptx_emit_rank_of_address(PtxOperation *op) {
    Value offset = PTX_BUILD(op, Sub, generic_address(op), ptx_shared_origin(op));
    offset = ptx_resize(op, offset, 32, false);
    return PTX_BUILD(op, LShr, offset, ptx_like(offset, CUSIM_CLUSTER_RANK_SHIFT));
}

Value ptx_emit_cluster_barrier(PtxOperation *op) {
    Lowering *lowering = op->lowering;
    if (ptx_has(op, "aligned"))
        ptx_align_lanes(op, true);
    if (ptx_has(op, "wait"))
        ptx_call_runtime(op, "cusim_abi_cluster_wait", lowering->void_type, NULL, 0);
    else
        PTX_RUNTIME(op, "cusim_abi_cluster_arrive", lowering->void_type,
                    ir_i32(lowering, !ptx_has(op, "relaxed")));
    return NULL;
}

Value ptx_emit_grid_dependency(PtxOperation *op) {
    PTX_RUNTIME(op, "cusim_abi_grid_dependency", op->lowering->void_type,
                ir_i32(op->lowering, ptx_has(op, "wait")));
    return NULL;
}

// There are no registers to hand out.
Value ptx_emit_register_count(PtxOperation *op) {
    enum { FEWEST = 24, MOST = 256, STEP = 8 };
    uint64_t count = LLVMConstIntGetZExtValue(op->in[0]);
    if (count < FEWEST || count > MOST || count % STEP)
        ptx_fail(op, "a count other than a multiple of %d from %d to %d", STEP, FEWEST, MOST);
    ptx_align_lanes(op, false);
    return NULL;
}
