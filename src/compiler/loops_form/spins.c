// Looks at a kernel's loops. One that memory can end, and that polls the same place in every lap,
// is taken to be waiting for another thread, and lets others run after each lap. But lanes that
// contend for a lock would have their gang split for each of them, so that rules the kernel out.
//
// Other loops that poll are taken to end by themselves: a compare-and-swap that is tried again, a
// search of a table, a queue of work. In case that is wrong, they let the rest of the block run
// now and then, and other blocks too.
//
// A grid-stride loop lets it run after every lap, so that memory is touched in a GPU's order.
#include "compiler/ir/loop_nest.h"
#include "compiler/loops_form/callees.h"

typedef struct Search {
    const LoopNest *nest;
    const Loop *loop; // it does not look outside this, unless it is null
    bool (*is_wanted)(const struct Search *search, Value value);
    Map seen;
} Search;

static bool search_operands(Search *search, Value value) {
    bool is_instruction = LLVMIsAInstruction(value);
    if (search->loop && !(is_instruction && loop_contains(search->nest, search->loop,
                                                          LLVMGetInstructionParent(value))))
        return false;
    if (!map_mark(&search->seen, value))
        return false;
    if (search->is_wanted(search, value))
        return true;
    for (int i = 0; is_instruction && i < LLVMGetNumOperands(value); i++)
        if (search_operands(search, LLVMGetOperand(value, i)))
            return true;
    return false;
}

static bool depends_on(const LoopNest *nest, const Loop *loop, Value value,
                       bool (*is_wanted)(const Search *search, Value value)) {
    Search search = {nest, loop, is_wanted, {0}};
    bool found = search_operands(&search, value);
    map_free(&search.seen);
    return found;
}

static bool is_carried(const Search *search, Value value) {
    return LLVMIsAPHINode(value) && LLVMGetInstructionParent(value) == search->loop->header;
}

static bool is_counter(const Search *search, Value value) {
    if (!is_carried(search, value))
        return false;
    for (unsigned i = 0; i < LLVMCountIncoming(value); i++) {
        Value next = LLVMIsABinaryOperator(LLVMGetIncomingValue(value, i));
        if (next && (LLVMGetOperand(next, 0) == value || LLVMGetOperand(next, 1) == value))
            return true;
    }
    return false;
}

static bool is_load(const Search *search, Value value) {
    (void)search;
    return LLVMIsALoadInst(value);
}

// A phi within a lap may stand for a branch on what a poll gave.
static bool may_tell_of_others(const Search *search, Value value) {
    return (LLVMIsAPHINode(value) && !is_carried(search, value)) ||
           (LLVMIsACallInst(value) && callee_role(value) != ROLE_COMPUTES &&
            callee_role(value) != ROLE_FETCHES);
}

static bool may_tell_of_memory(const Search *search, Value value) {
    return is_load(search, value) || may_tell_of_others(search, value);
}

static bool is_grid_size(const Search *search, Value value) {
    (void)search;
    return LLVMIsAGlobalVariable(value) && ir_name_is(value, "cusim_gridDim");
}

// Some other branch may decide whether any other block is reached.
static bool ends_every_lap(const Loop *loop, BasicBlock block) {
    return block == loop->header || ir_branches_to(block, loop->header);
}

typedef struct Exits {
    bool on_count, on_counter, on_load, on_other_threads;
} Exits;

static Exits find_exits(const LoopNest *nest, const Loop *loop) {
    Exits exits = {0};
    for (size_t i = loop->first; i < loop->end; i++) {
        Value branch = LLVMGetBasicBlockTerminator(nest->order.items[i]);
        if (!loop_is_left_by(nest, loop, branch))
            continue;
        if (depends_on(nest, loop, branch, may_tell_of_others))
            exits.on_other_threads = true;
        else if (depends_on(nest, loop, branch, is_load))
            exits.on_load = true;
        if (ends_every_lap(loop, nest->order.items[i]) &&
            depends_on(nest, loop, branch, is_carried))
            exits.on_count = true;
        exits.on_counter |= depends_on(nest, loop, branch, is_counter);
    }
    return exits;
}

typedef enum Polling {
    POLLS_NOT,
    POLLS_UNSURE, // it adds what may be zero, or it fences, sleeps or reads the clock
    POLLS,
    POLLS_TO_WAIT,
    POLLS_TO_LOCK
} Polling;

// Through what changes none of the bits that an atomic of its size has.
static Value without_casts(Value value) {
    while (LLVMIsAZExtInst(value) || LLVMIsATruncInst(value) || LLVMIsABitCastInst(value))
        value = LLVMGetOperand(value, 0);
    return value;
}

// Whether the loop goes round only if this swap fails, and then expects what it found. Each lap
// then shows that another thread has got on, so it never waits.
static bool is_lock_free(const LoopNest *nest, const Loop *loop, Value swap) {
    Value expected = without_casts(LLVMGetOperand(swap, ATOMIC_EXPECTED));
    BasicBlock latch = nest->order.items[loop->end - 1];
    Value branch = LLVMGetBasicBlockTerminator(latch),
          address = LLVMGetOperand(swap, ATOMIC_ADDRESS);
    if (!LLVMIsAPHINode(expected) || LLVMGetInstructionParent(expected) != loop->header ||
        LLVMCountIncoming(expected) != 2 || !ir_branches_to(latch, loop->header) ||
        LLVMGetNumSuccessors(branch) != 2 || !LLVMIsAICmpInst(LLVMGetCondition(branch)) ||
        depends_on(nest, loop, address, is_carried))
        return false;
    Value test = LLVMGetCondition(branch);
    Value left = without_casts(LLVMGetOperand(test, 0)),
          right = without_casts(LLVMGetOperand(test, 1));
    Value next = LLVMGetIncomingValue(expected, LLVMGetIncomingBlock(expected, 1) == latch);
    return without_casts(next) == swap &&
           ((left == swap && right == expected) || (left == expected && right == swap)) &&
           LLVMGetICmpPredicate(test) ==
               (LLVMGetSuccessor(branch, 0) == loop->header ? LLVMIntNE : LLVMIntEQ);
}

static Polling polling_of_atomic(const LoopNest *nest, const Loop *loop, Value atomic) {
    if (!LLVMGetFirstUse(atomic))
        return POLLS_NOT;
    CusimAtomicOp op = (CusimAtomicOp)(constant_operand(atomic, ATOMIC_HOW) & 0xff);
    if (op == CUSIM_ATOMIC_COMPARE_SWAP && !loop->has_inner_loops &&
        is_lock_free(nest, loop, atomic))
        return POLLS_NOT;
    Value expected = LLVMGetOperand(atomic, ATOMIC_EXPECTED);
    bool retries =
        op == CUSIM_ATOMIC_COMPARE_SWAP && depends_on(nest, loop, expected, may_tell_of_memory);
    if (retries || depends_on(nest, loop, LLVMGetOperand(atomic, ATOMIC_ADDRESS), is_carried))
        return POLLS;
    Value operand = LLVMGetOperand(atomic, ATOMIC_OPERAND);
    if (op == CUSIM_ATOMIC_EXCHANGE || (op == CUSIM_ATOMIC_COMPARE_SWAP && operand != expected))
        return POLLS_TO_LOCK;
    bool takes_ticket = op == CUSIM_ATOMIC_ADD || op == CUSIM_ATOMIC_SUB || op == CUSIM_ATOMIC_INC;
    if (!takes_ticket || LLVMIsNull(operand))
        return POLLS_TO_WAIT;
    return LLVMIsAConstant(operand) ? POLLS : POLLS_UNSURE;
}

static Polling polling_of(const LoopNest *nest, const Loop *loop, Value call) {
    switch (callee_role(call)) {
    case ROLE_ATOMIC:
        return polling_of_atomic(nest, loop, call);
    case ROLE_VOLATILE:
        if (!ir_calls(call, "cusim_abi_volatile_load"))
            return POLLS_NOT;
        return depends_on(nest, loop, LLVMGetOperand(call, VOLATILE_ADDRESS), is_carried)
                   ? POLLS
                   : POLLS_TO_WAIT;
    case ROLE_FENCE:
    case ROLE_SLEEP:
    case ROLE_CLOCK:
        return POLLS_UNSURE;
    default:
        return ir_calls(call, "cusim_abi_atomic_wide") ? POLLS : POLLS_NOT;
    }
}

static bool strides_over_grid(const LoopNest *nest, const Loop *loop) {
    FOR_EACH_PHI(phi, loop->header) {
        for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
            Value next = LLVMGetIncomingValue(phi, i);
            if (!LLVMIsAInstruction(next) || LLVMGetNumOperands(next) != 2 ||
                (LLVMGetInstructionOpcode(next) != LLVMAdd && !LLVMIsAGetElementPtrInst(next)))
                continue;
            Value left = LLVMGetOperand(next, 0), right = LLVMGetOperand(next, 1);
            if ((left == phi || right == phi) &&
                depends_on(nest, NULL, left == phi ? right : left, is_grid_size))
                return true;
        }
    }
    return false;
}

typedef struct Body {
    Polling polling;
    Value site;      // of the latest among the polls that are most like a wait, or null
    Value wait_loop; // the call, if the loop keeps no state
    bool has_barrier, has_other_polls, sleeps;
} Body;

static void read_call(Body *body, const LoopNest *nest, const Loop *loop, Value call) {
    Polling polling = polling_of(nest, loop, call);
    Role role = callee_role(call);
    bool is_own = loop_nest_innermost(nest, LLVMGetInstructionParent(call)) == loop;
    if (polling == POLLS_TO_LOCK && !is_own)
        polling = POLLS_TO_WAIT;
    if (polling != POLLS_NOT && polling >= body->polling) {
        body->polling = polling;
        body->site = LLVMIsAConstant(LLVMGetOperand(call, CALL_SITE));
    }
    body->has_barrier |=
        role == ROLE_BARRIER || role == ROLE_PARTIAL_BARRIER || role == ROLE_GRID_BARRIER;
    body->has_other_polls |= polling != POLLS_NOT && role != ROLE_ATOMIC;
    body->sleeps |= role == ROLE_SLEEP && is_own;
    // The call is also left where its own loop has proved never to repeat.
    if (role == ROLE_WAIT_LOOP && is_own &&
        depends_on(nest, loop, LLVMGetOperand(call, WAIT_LOOP_ITERATION), is_carried))
        body->wait_loop = call;
}

static Body read_body(const LoopNest *nest, const Loop *loop) {
    Body body = {0};
    for (size_t i = loop->first; i < loop->end; i++)
        FOR_EACH_IN_BLOCK(next, nest->order.items[i])
            if (LLVMIsACallInst(next))
                read_call(&body, nest, loop, next);
    return body;
}

// What an atomic gives could reach a load that ends the loop only by way of other threads.
static Polling judge_loop(Body body, Exits exits) {
    if (exits.on_count && !exits.on_other_threads) {
        if (!exits.on_load)
            return POLLS_NOT;
        if (!body.has_barrier && !body.has_other_polls && !body.wait_loop)
            return body.polling == POLLS_NOT ? POLLS_NOT : POLLS;
    }
    return body.wait_loop && body.polling < POLLS ? POLLS_TO_WAIT : body.polling;
}

// Whether it is zero, or has any other one value, in at most one lane of a gang.
static bool tells_lanes_apart(const Candidate *candidate, Value value) {
    if (value == LLVMGetParam(candidate->function, PARAMETER_X) ||
        ir_calls(value, "cusim_abi_lane"))
        return true;
    LLVMOpcode opcode = LLVMGetInstructionOpcode(value);
    if (opcode != LLVMAnd && opcode != LLVMAdd && opcode != LLVMOr && opcode != LLVMSub)
        return false;
    Value right = LLVMGetOperand(value, 1);
    if (opcode == LLVMAnd && right != ir_i32(candidate->lowering, CUSIM_GANG_LANES - 1))
        return false;
    return tells_lanes_apart(candidate, LLVMGetOperand(value, 0)) ||
           tells_lanes_apart(candidate, right);
}

// The one branch that leads to a block from outside `loop`, or null.
static Value only_way_in(const LoopNest *nest, const Loop *loop, BasicBlock block) {
    Value found = NULL;
    FOR_EACH_USE(use, LLVMBasicBlockAsValue(block)) {
        Value branch = LLVMGetUser(use);
        if (loop && loop_contains(nest, loop, LLVMGetInstructionParent(branch)))
            continue;
        if (found)
            return NULL;
        found = branch;
    }
    return found;
}

// As under `if (threadIdx.x == 0)`. A wrong answer costs only time.
static bool is_for_one_lane(const Candidate *candidate, const LoopNest *nest, const Loop *loop) {
    BasicBlock block = loop->header;
    for (Value branch; (branch = only_way_in(nest, loop, block));) {
        Value test = LLVMIsABranchInst(branch) && LLVMIsConditional(branch)
                         ? LLVMIsAICmpInst(LLVMGetCondition(branch))
                         : NULL;
        if (test &&
            LLVMGetICmpPredicate(test) ==
                (LLVMGetSuccessor(branch, 0) == block ? LLVMIntEQ : LLVMIntNE) &&
            tells_lanes_apart(candidate, LLVMGetOperand(test, 0)))
            return true;
        block = LLVMGetInstructionParent(branch);
        loop = loop_nest_innermost(nest, block);
        loop = loop && loop->header == block ? loop : NULL;
    }
    return false;
}

// A loop that keeps state is proved endless by its stack, so there the lap's number stops at 1.
static void mark_spin(Lowering *lowering, const LoopNest *nest, const Loop *loop, Body body,
                      Value site) {
    ir_build_before(lowering, LLVMGetFirstInstruction(loop->header));
    Value lap = LLVMBuildPhi(lowering->builder, lowering->i32, "");
    ir_build_before(lowering, loop_start(loop));
    Value first = ir_i32(lowering, 0), next = ir_i32(lowering, 1);
    IR_CALL(lowering, SPIN_MARK, lowering->void_type, site, lap,
            body.wait_loop ? LLVMGetOperand(body.wait_loop, WAIT_LOOP_LAPS) : first);
    if (body.wait_loop)
        next = LLVMBuildAdd(lowering->builder, lap, next, "");
    FOR_EACH_USE(use, LLVMBasicBlockAsValue(loop->header)) {
        BasicBlock from = LLVMGetInstructionParent(LLVMGetUser(use));
        LLVMAddIncoming(lap, loop_contains(nest, loop, from) ? &next : &first, &from, 1);
    }
}

static void survey_loop(Candidate *candidate, const LoopNest *nest, const Loop *loop) {
    Lowering *lowering = candidate->lowering;
    Body body = read_body(nest, loop);
    Exits exits = find_exits(nest, loop);
    // The screen never waits. It gives up after many polls.
    Polling polling = lowering->options.screened ? POLLS_NOT : judge_loop(body, exits);
    Value site = body.site;
    if (body.wait_loop && body.polling < POLLS)
        site = LLVMIsAConstant(LLVMGetOperand(body.wait_loop, CALL_SITE));
    site = site ? site : lowering->null;
    ir_build_before(lowering, loop_start(loop));
    if (polling == POLLS_TO_LOCK && !is_for_one_lane(candidate, nest, loop))
        candidate->obstacle = "the lanes of a warp may contend for a lock";
    else if (polling != POLLS_NOT && body.sleeps && exits.on_counter) // a gang does not sleep
        candidate->obstacle = "it waits for a limited number of sleeps";
    else if (polling >= POLLS_TO_WAIT)
        mark_spin(lowering, nest, loop, body, site);
    else if (polling != POLLS_NOT)
        IR_CALL(lowering, POLL_MARK, lowering->void_type, site);
    else if (!body.has_barrier && !loop->has_inner_loops && strides_over_grid(nest, loop))
        IR_CALL(lowering, "cusim_abi_gang_yield", lowering->void_type,
                LLVMGetParam(candidate->function, PARAMETER_DESK));
    else
        return;
    candidate->flags |= CUSIM_LOOPS_WAITS | (polling == POLLS_NOT ? 0 : CUSIM_LOOPS_POLLS);
}

void survey_loops(Candidate *candidate) {
    LoopNest nest = loop_nest_find(candidate->function);
    for (size_t i = 0; i < nest.loops.count; i++)
        survey_loop(candidate, &nest, nest.loops.items[i]);
    loop_nest_free(&nest);
}

void drop_hints(Candidate *candidate) {
    FOR_EACH_INSTRUCTION(instruction, candidate->function) {
        Role role = LLVMIsACallInst(instruction) ? callee_role(instruction) : ROLE_COMPUTES;
        if (role == ROLE_HINTS || role == ROLE_VOLATILE || role == ROLE_SLEEP ||
            role == ROLE_WAIT_LOOP)
            LLVMInstructionEraseFromParent(instruction);
    }
}
