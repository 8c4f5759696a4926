// Lets an inner loop be finished one lane at a time, by a scalar copy of it, when that is quicker:
// because few lanes are left in it, or because each lane walks through memory of its own.
//
// The copy is a function of what the loop needs, which returns what the loop leaves behind. A call
// to it is widened like any other, and then inlined.
#include "compiler/ir/clone.h"
#include "compiler/loops_form/callees.h"
#include "compiler/loops_form/shapes.h"
#include "compiler/threads/guard.h"

#include <llvm-c/DebugInfo.h>
#include <stdlib.h>

enum { MOST_INSTRUCTIONS = 250, MOST_LOOPS = 12, MOST_EXITS = 3 };

typedef struct Plan {
    BasicBlock header, preheader;
    List blocks, exits;
    List inputs;    // what it uses from outside
    List outputs;   // the phis of its exits
    List guards;    // that one test before the loop can stand for
    unsigned lanes; // the most for which the copy is quicker
    bool diverges;
} Plan;

static void plan_free(Plan *plan) {
    list_free(&plan->blocks);
    list_free(&plan->exits);
    list_free(&plan->inputs);
    list_free(&plan->outputs);
    list_free(&plan->guards);
    free(plan);
}

static void add_once(List *list, void *item) {
    FOR_EACH_ITEM(void *, known, *list)
        if (known == item)
            return;
    list_add(list, item);
}

// ---- Which loops, and for how many lanes ----

typedef struct Survey {
    const Shapes *shapes;
    const LoopNest *nest;
    const Loop *loop;
    Plan *plan;
    unsigned instructions, vector_cost; // in cycles for a lap
    bool is_ruled_out;
    bool walks, gathers, carries_real, has_atomic;
} Survey;

static bool is_inside(const Survey *survey, Value value) {
    return LLVMIsAInstruction(value) &&
           loop_contains(survey->nest, survey->loop, LLVMGetInstructionParent(value));
}

// Whether it moves on by a constant in each lap, or not at all.
static bool advances(const Survey *survey, Value value, unsigned depth) {
    enum { DEEPEST = 6 };
    if (!is_inside(survey, value))
        return true;
    if (LLVMIsAPHINode(value) && LLVMGetInstructionParent(value) == survey->loop->header) {
        Value next =
            LLVMGetIncomingValue(value, !is_inside(survey, LLVMGetIncomingValue(value, 0)));
        return is_inside(survey, next) && LLVMGetNumOperands(next) == 2 &&
               LLVMGetOperand(next, 0) == value && LLVMIsAConstantInt(LLVMGetOperand(next, 1));
    }
    bool holds = depth < DEEPEST &&
                 (is_addition(value) || LLVMIsACastInst(value) || LLVMIsAGetElementPtrInst(value));
    for (int i = 0; holds && i < LLVMGetNumOperands(value); i++)
        holds = advances(survey, LLVMGetOperand(value, i), depth + 1);
    return holds;
}

// A gather costs a cycle for each lane. Lanes that each walk on through a cache line may also evict
// each other's.
static unsigned vector_cost(Survey *survey, Value instruction) {
    enum { WALK = 3, REGULAR_ELEMENTS = 8 };
    const Candidate *candidate = survey->shapes->candidate;
    unsigned registers = candidate->width / (4U << candidate->vectors) ?: 1;
    // Lanes that retry a swap together spoil each other's, so the laps grow with the lanes.
    if (LLVMIsACallInst(instruction) && callee_role(instruction) == ROLE_ATOMIC &&
        LLVMGetFirstUse(instruction) &&
        !is_inside(survey, LLVMGetOperand(instruction, ATOMIC_ADDRESS)))
        return candidate->width * candidate->width;
    if (!LLVMIsALoadInst(instruction) && !LLVMIsAStoreInst(instruction))
        return is_uniform(survey->shapes, instruction) ? 0 : (registers + 1) / 2;
    Value address = access_address(instruction);
    Shape shape = shape_of(survey->shapes, address);
    uint64_t size = ir_size_of(candidate->lowering, access_type(instruction));
    if (shape.kind != SHAPE_VARYING && (uint64_t)llabs(shape.step) <= REGULAR_ELEMENTS * size)
        return registers;
    bool walks = is_inside(survey, address) && !is_on_chip(survey->shapes, address) &&
                 advances(survey, address, 0);
    *(walks ? &survey->walks : &survey->gathers) = true;
    return candidate->width * (walks ? WALK : 1);
}

static void survey_instruction(Survey *survey, Value instruction) {
    Role role = LLVMIsACallInst(instruction) ? callee_role(instruction) : ROLE_COMPUTES;
    survey->is_ruled_out |=
        role != ROLE_COMPUTES && role != ROLE_GUARD && role != ROLE_ATOMIC && role != ROLE_WATCH;
    survey->has_atomic |= role == ROLE_ATOMIC;
    // Lanes that use volatile may rely on running in step.
    survey->is_ruled_out |= (LLVMIsALoadInst(instruction) || LLVMIsAStoreInst(instruction)) &&
                            LLVMGetVolatile(instruction);
    Value suspect = role == ROLE_GUARD ? LLVMGetOperand(instruction, GUARD_SUSPECT) : NULL;
    if (suspect && !is_inside(survey, suspect) && is_uniform(survey->shapes, suspect)) {
        list_add(&survey->plan->guards, instruction);
        return;
    }
    if (!LLVMIsAPHINode(instruction) && !LLVMIsACastInst(instruction) &&
        !LLVMIsAGetElementPtrInst(instruction)) {
        unsigned size = (unsigned)routine_size(ir_callee(instruction)) ?: 1;
        survey->instructions += size;
        survey->vector_cost += size * vector_cost(survey, instruction);
    }
    survey->carries_real |= LLVMIsAPHINode(instruction) &&
                            LLVMGetTypeKind(LLVMTypeOf(instruction)) != LLVMIntegerTypeKind &&
                            !ir_is_pointer(LLVMTypeOf(instruction));
    for (int i = 0; i < LLVMGetNumOperands(instruction); i++) {
        Value operand = LLVMGetOperand(instruction, i);
        if (LLVMIsAArgument(operand) ||
            (LLVMIsAInstruction(operand) && !is_inside(survey, operand)))
            add_once(&survey->plan->inputs, operand);
    }
    for (unsigned i = 0;
         LLVMIsATerminatorInst(instruction) && i < LLVMGetNumSuccessors(instruction); i++) {
        if (loop_contains(survey->nest, survey->loop, LLVMGetSuccessor(instruction, i)))
            continue;
        add_once(&survey->plan->exits, LLVMGetSuccessor(instruction, i));
        survey->plan->diverges |= !is_uniform(survey->shapes, instruction);
    }
}

static bool are_numbers(const List *values) {
    FOR_EACH_ITEM(Value, value, *values)
        if (ir_is_aggregate(LLVMTypeOf(value)))
            return false;
    return true;
}

// What comes back from the copy is taken to differ from lane to lane, which must be no loss.
static bool survey_exits(Survey *survey) {
    Plan *plan = survey->plan;
    FOR_EACH_ITEM(BasicBlock, exit, plan->exits) {
        FOR_EACH_PHI(phi, exit) {
            if (shape_of(survey->shapes, phi).kind != SHAPE_VARYING &&
                plan->lanes < survey->shapes->candidate->width)
                return false;
            list_add(&plan->outputs, phi);
            survey_instruction(survey, phi);
        }
    }
    FOR_EACH_PHI(phi, plan->header)
        list_add(&plan->inputs, phi);
    return plan->exits.count && plan->exits.count <= (plan->diverges ? MOST_EXITS : 1) &&
           plan->outputs.count < MOST_RESULTS && are_numbers(&plan->inputs) &&
           are_numbers(&plan->outputs);
}

static Plan *plan_loop(const Shapes *shapes, const LoopNest *nest, const Loop *loop) {
    enum { INSTRUCTIONS_PER_CYCLE = 3, LEAST_CYCLES = 4 };
    Plan *plan = allocate(1, sizeof *plan);
    Survey survey = {shapes, nest, loop, plan, .is_ruled_out = loop->has_inner_loops};
    plan->header = loop->header;
    for (size_t i = loop->first; i < loop->end && !survey.is_ruled_out; i++) {
        list_add(&plan->blocks, nest->order.items[i]);
        FOR_EACH_IN_BLOCK(next, (BasicBlock)nest->order.items[i])
            if (!(survey.is_ruled_out |= survey.instructions > MOST_INSTRUCTIONS))
                survey_instruction(&survey, next);
    }
    unsigned cycles = survey.instructions / INSTRUCTIONS_PER_CYCLE;
    // LLVM can vectorise a walk along its own length, unless that would reorder a sum of reals.
    unsigned least = survey.walks && !survey.gathers && !survey.carries_real ? 1 : LEAST_CYCLES;
    plan->lanes = survey.vector_cost / (cycles < least ? least : cycles) ?: 1;
    // In the screen form its only use is to make atomics in the order of their threads.
    const Candidate *candidate = shapes->candidate;
    if (candidate->lowering->options.screened) {
        survey.is_ruled_out |=
            !survey.has_atomic || !(candidate->flags & CUSIM_LOOPS_DEPENDS_ON_ORDER);
        plan->lanes = candidate->width;
        add_once(&plan->inputs, LLVMGetParam(candidate->function, PARAMETER_RANK));
    }
    if (survey.is_ruled_out || !survey.vector_cost || !survey_exits(&survey)) {
        plan_free(plan);
        return NULL;
    }
    FOR_EACH_USE(use, LLVMBasicBlockAsValue(loop->header))
        if (!is_inside(&survey, LLVMGetUser(use)))
            plan->preheader = LLVMGetInstructionParent(LLVMGetUser(use));
    return plan;
}

// ---- The copy ----

enum { COPY_DESK, COPY_LANE, COPY_INPUTS };

static Type result_type(const Lowering *lowering, const Plan *plan) {
    Type members[MOST_RESULTS] = {lowering->i32}; // which exit
    for (size_t i = 0; i < plan->outputs.count; i++)
        members[1 + i] = LLVMTypeOf(plan->outputs.items[i]);
    return LLVMStructTypeInContext(lowering->context, members, 1 + (unsigned)plan->outputs.count,
                                   false);
}

static Value declare_copy(const Candidate *candidate, const Plan *plan) {
    const Lowering *lowering = candidate->lowering;
    unsigned count = COPY_INPUTS + (unsigned)plan->inputs.count;
    Type *types = allocate(count, sizeof(Type));
    types[COPY_DESK] = lowering->pointer;
    types[COPY_LANE] = lowering->i32;
    for (unsigned i = COPY_INPUTS; i < count; i++)
        types[i] = LLVMTypeOf(plan->inputs.items[i - COPY_INPUTS]);
    Value copy =
        LLVMAddFunction(lowering->device, LANE_LOOP_NAME,
                        LLVMFunctionType(result_type(lowering, plan), types, count, false));
    free(types);
    ir_copy_attributes(copy, candidate->function, LLVMAttributeFunctionIndex);
    ir_add_attribute(lowering, copy, "alwaysinline", 0);
    return copy;
}

static bool is_header_phi(const Plan *plan, Value value) {
    return LLVMIsAPHINode(value) && LLVMGetInstructionParent(value) == plan->header;
}

static void return_outputs(Cloner *cloner, const Plan *plan, size_t number) {
    const Lowering *lowering = cloner->lowering;
    BasicBlock exit = plan->exits.items[number];
    LLVMPositionBuilderAtEnd(lowering->builder, map_get(&cloner->exits, exit));
    Value phis[MOST_RESULTS] = {0};
    for (size_t i = 0; i < plan->outputs.count; i++) {
        Value old = plan->outputs.items[i];
        if (LLVMGetInstructionParent(old) != exit)
            continue;
        phis[i] = LLVMBuildPhi(lowering->builder, LLVMTypeOf(old), "");
        for (unsigned k = 0; k < LLVMCountIncoming(old); k++)
            LLVMAddIncoming(phis[i], (Value[]){clone_operand(cloner, LLVMGetIncomingValue(old, k))},
                            (BasicBlock[]){map_get(&cloner->copies, LLVMGetIncomingBlock(old, k))},
                            1);
    }
    Value result =
        LLVMBuildInsertValue(lowering->builder, LLVMConstNull(result_type(lowering, plan)),
                             ir_i32(lowering, (uint32_t)number), 0, "");
    for (unsigned i = 0; i < plan->outputs.count; i++)
        if (phis[i])
            result = LLVMBuildInsertValue(lowering->builder, result, phis[i], 1 + i, "");
    LLVMBuildRet(lowering->builder, result);
}

// The copy is the code of one lane, so it calls the runtime as such.
static void call_for_lane(Lowering *lowering, Value copy, Value call) {
    Value desk = LLVMGetParam(copy, COPY_DESK), lane = LLVMGetParam(copy, COPY_LANE);
    Value operands[GUARD_SUSPECT + 1];
    _Static_assert((int)GUARD_SUSPECT == (int)ATOMIC_EXPECTED, "both have five operands");
    for (unsigned i = 0; i < COUNT_OF(operands); i++)
        operands[i] = LLVMGetOperand(call, i);
    if (callee_role(call) == ROLE_ATOMIC) {
        ir_build_before(lowering, call);
        ir_replace(call, IR_CALL(lowering, "cusim_abi_gang_lane_atomic", lowering->i64, desk,
                                 operands[CALL_SITE], operands[ATOMIC_HOW],
                                 ir_generic(lowering, operands[ATOMIC_ADDRESS]),
                                 operands[ATOMIC_OPERAND], operands[ATOMIC_EXPECTED]));
        return;
    }
    BasicBlock after = LLVMGetInstructionParent(call), head = split_before(lowering, call);
    BasicBlock rare = LLVMAppendBasicBlockInContext(lowering->context, copy, "");
    LLVMInstructionEraseFromParent(LLVMGetBasicBlockTerminator(head));
    LLVMBuildCondBr(lowering->builder,
                    LLVMBuildFreeze(lowering->builder, operands[GUARD_SUSPECT], ""), rare, after);
    ir_build_before(lowering, call);
    LLVMPositionBuilderAtEnd(lowering->builder, rare);
    ir_add_attribute(lowering,
                     IR_CALL(lowering, "cusim_abi_gang_enter", lowering->void_type, desk, lane),
                     "cold", 0);
    ir_call(lowering, "cusim_abi_access", lowering->pointer, operands, GUARD_SUSPECT);
    LLVMBuildBr(lowering->builder, after);
    LLVMInstructionEraseFromParent(call);
}

static void note_lane(const Lowering *lowering, Value copy) {
    LLVMBuilderRef builder = lowering->builder;
    Value desk = LLVMGetParam(copy, COPY_DESK);
    LLVMSetVolatile(
        LLVMBuildStore(builder,
                       LLVMBuildZExt(builder, LLVMGetParam(copy, COPY_LANE), lowering->i64, ""),
                       ir_at_offset(lowering, desk, offsetof(CusimGangDesk, access_address))),
        true);
    LLVMSetVolatile(
        LLVMBuildStore(builder, ir_i32(lowering, (uint32_t)CUSIM_GANG_BY_ONE_LANE),
                       ir_at_offset(lowering, desk, offsetof(CusimGangDesk, access_step))),
        true);
}

static Value make_copy(const Candidate *candidate, const Plan *plan) {
    Lowering *lowering = candidate->lowering;
    Cloner cloner = {.lowering = lowering, .function = declare_copy(candidate, plan)};
    Value copy = cloner.function;
    ir_build_body(lowering, copy);
    note_lane(lowering, copy);
    BasicBlock entry = LLVMGetEntryBasicBlock(copy);
    for (unsigned i = 0; i < plan->inputs.count; i++)
        map_put(&cloner.copies, plan->inputs.items[i], LLVMGetParam(copy, COPY_INPUTS + i));
    FOR_EACH_ITEM(Value, guard, plan->guards)
        map_mark(&cloner.copies, guard);
    FOR_EACH_ITEM(BasicBlock, exit, plan->exits)
        map_put(&cloner.exits, exit, LLVMAppendBasicBlockInContext(lowering->context, copy, ""));
    clone_blocks(&cloner, &plan->blocks);
    for (unsigned i = 0; i < plan->inputs.count; i++)
        if (is_header_phi(plan, plan->inputs.items[i]))
            LLVMAddIncoming(map_get(&cloner.copies, plan->inputs.items[i]),
                            (Value[]){LLVMGetParam(copy, COPY_INPUTS + i)}, &entry, 1);
    LLVMPositionBuilderAtEnd(lowering->builder, entry);
    LLVMBuildBr(lowering->builder, map_get(&cloner.copies, plan->header));
    for (size_t i = 0; i < plan->exits.count; i++)
        return_outputs(&cloner, plan, i);

    FOR_EACH_INSTRUCTION(call, copy) {
        Role role = LLVMIsACallInst(call) ? callee_role(call) : ROLE_COMPUTES;
        if (role == ROLE_GUARD || role == ROLE_ATOMIC)
            call_for_lane(lowering, copy, call);
        else if (role == ROLE_WATCH)
            watch_for_lane(
                lowering, call, LLVMGetParam(copy, COPY_DESK), LLVMGetParam(copy, COPY_LANE),
                map_get(&cloner.copies, LLVMGetParam(candidate->function, PARAMETER_RANK)));
    }
    map_free(&cloner.copies);
    map_free(&cloner.exits);
    return copy;
}

// ---- The way into it ----

static Value input_at(const Plan *plan, Value input, bool in_each_lap) {
    for (unsigned i = 0; !in_each_lap && is_header_phi(plan, input); i++)
        if (LLVMGetIncomingBlock(input, i) == plan->preheader)
            return LLVMGetIncomingValue(input, i);
    return input;
}

// The call has no line, so that the copy's lines stay as they are when it is inlined.
static void call_copy(const Candidate *candidate, const Plan *plan, Value copy, bool in_each_lap) {
    Lowering *lowering = candidate->lowering;
    LLVMBuilderRef builder = lowering->builder;
    unsigned count = LLVMCountParams(copy);
    Value *arguments = allocate(count, sizeof(Value));
    arguments[COPY_DESK] = LLVMGetParam(candidate->function, PARAMETER_DESK);
    arguments[COPY_LANE] = ir_call(lowering, "cusim_abi_lane", lowering->i32, NULL, 0);
    for (unsigned i = COPY_INPUTS; i < count; i++)
        arguments[i] = input_at(plan, plan->inputs.items[i - COPY_INPUTS], in_each_lap);
    Value result =
        LLVMBuildCall2(builder, LLVMGlobalGetValueType(copy), copy, arguments, count, "");
    free(arguments);
    for (size_t number = 0; number < plan->exits.count; number++) {
        BasicBlock from = LLVMGetInsertBlock(builder), exit = plan->exits.items[number];
        for (unsigned i = 0; i < plan->outputs.count; i++)
            if (LLVMGetInstructionParent(plan->outputs.items[i]) == exit)
                LLVMAddIncoming(plan->outputs.items[i],
                                (Value[]){LLVMBuildExtractValue(builder, result, 1 + i, "")}, &from,
                                1);
        if (number + 1 == plan->exits.count) {
            LLVMBuildBr(builder, exit);
            return;
        }
        BasicBlock other =
            LLVMAppendBasicBlockInContext(lowering->context, candidate->function, "");
        LLVMBuildCondBr(builder,
                        LLVMBuildICmp(builder, LLVMIntEQ,
                                      LLVMBuildExtractValue(builder, result, 0, ""),
                                      ir_i32(lowering, (uint32_t)number), ""),
                        exit, other);
        LLVMPositionBuilderAtEnd(builder, other);
    }
}

static void carry_out(const Candidate *candidate, const Plan *plan) {
    Lowering *lowering = candidate->lowering;
    LLVMBuilderRef builder = lowering->builder;
    Value copy = make_copy(candidate, plan);
    bool in_each_lap = plan->diverges && plan->lanes < candidate->width;
    BasicBlock by_lanes = LLVMAppendBasicBlockInContext(lowering->context, candidate->function, "");
    LLVMPositionBuilderAtEnd(builder, by_lanes);
    LLVMSetCurrentDebugLocation2(builder, NULL);
    call_copy(candidate, plan, copy, in_each_lap);

    Value place = LLVMGetBasicBlockTerminator(plan->preheader);
    ir_build_before(lowering, place);
    Value most = ir_i32(lowering, plan->lanes);
    FOR_EACH_ITEM(Value, guard, plan->guards)
        most = LLVMBuildSelect(builder,
                               LLVMBuildFreeze(builder, LLVMGetOperand(guard, GUARD_SUSPECT), ""),
                               ir_i32(lowering, 0), most, "");
    if (in_each_lap)
        place = loop_start(&(Loop){.header = plan->header});
    BasicBlock by_gangs = LLVMGetInstructionParent(place), test = split_before(lowering, place);
    LLVMInstructionEraseFromParent(LLVMGetBasicBlockTerminator(test));
    Value lanes =
        IR_CALL(lowering, "llvm.ctpop.i32", lowering->i32,
                IR_CALL(lowering, "cusim_abi_active_mask", lowering->i32, lowering->null));
    LLVMBuildCondBr(builder, LLVMBuildICmp(builder, LLVMIntULE, lanes, most, ""), by_lanes,
                    by_gangs);
}

void offer_lane_loops(Candidate *candidate) {
    Flow flow = flow_find(candidate->function);
    Shapes shapes = shapes_find(candidate, &flow);
    List plans = {0};
    for (const Node *node = flow.nodes; node < flow.nodes + flow.count; node++) {
        Plan *plan = node_is_header(node) && plans.count < MOST_LOOPS
                         ? plan_loop(&shapes, &flow.nest, node->loop)
                         : NULL;
        if (plan)
            list_add(&plans, plan);
    }
    shapes_free(&shapes);
    flow_free(&flow);
    // In order, since one loop's exit may be the next one's preheader, which is then split.
    FOR_EACH_ITEM(Plan *, plan, plans) {
        carry_out(candidate, plan);
        plan_free(plan);
    }
    list_free(&plans);
}
