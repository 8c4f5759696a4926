// Taints and bases cross a call through cusim_check_passed, in the order of the values: the words
// of each one's taint, then its known bits or its base if it can have those. A kernel's arguments
// come from the host, and are defined.
#include "compiler/checked_form/instrument.h"

typedef struct Channel {
    const Lowering *lowering;
    unsigned next;
} Channel;

// Null once the array is full.
static Value next_slot(Channel *channel, Type type) {
    const Lowering *lowering = channel->lowering;
    Value array = LLVMGetNamedGlobal(lowering->device, "cusim_check_passed");
    if (!array)
        array = LLVMAddGlobal(lowering->device, LLVMArrayType2(lowering->i64, CUSIM_PASSED_WORDS),
                              "cusim_check_passed");
    Value index = ir_i64(lowering, channel->next);
    channel->next += (unsigned)((ir_size_of(lowering, type) + 7) / 8);
    return channel->next <= CUSIM_PASSED_WORDS ? LLVMConstGEP2(lowering->i64, array, &index, 1)
                                               : NULL;
}

static void send(Channel *channel, Value value) {
    Value slot = next_slot(channel, LLVMTypeOf(value));
    if (slot)
        LLVMSetAlignment(LLVMBuildStore(channel->lowering->builder, value, slot), 8);
}

static Value receive(Channel *channel, Value otherwise) {
    Value slot = next_slot(channel, LLVMTypeOf(otherwise));
    if (!slot)
        return otherwise;
    return ir_aligned(LLVMBuildLoad2(channel->lowering->builder, LLVMTypeOf(otherwise), slot, ""),
                      8);
}

static void send_value(const Instrumenter *instrumenter, Channel *channel, Value value) {
    send(channel, taint_of(instrumenter, value));
    if (may_have_known_bits(LLVMTypeOf(value)))
        send(channel, known_of(instrumenter, value));
    if (ir_is_pointer(LLVMTypeOf(value)))
        send(channel, base_of(instrumenter, value));
}

static void receive_value(Instrumenter *instrumenter, Channel *channel, Value value) {
    map_put(&instrumenter->taints, value, receive(channel, taint_of(instrumenter, value)));
    if (may_have_known_bits(LLVMTypeOf(value)))
        known_set(instrumenter, value, receive(channel, known_of(instrumenter, value)));
    if (ir_is_pointer(LLVMTypeOf(value)))
        map_put(&instrumenter->bases, value,
                receive(channel, inexact_base(channel->lowering, value)));
}

static void receive_position(Instrumenter *instrumenter, Channel *channel, Value cursor) {
    Position position = position_nowhere(channel->lowering);
    Value index = receive(channel, position.index);
    position.length = receive(channel, position.length);
    position.index = channel->next <= CUSIM_PASSED_WORDS ? index : position.index;
    position_set(instrumenter, cursor, position);
}

static void send_position(const Instrumenter *instrumenter, Channel *channel, Value cursor,
                          Value pointer) {
    if (!cursor || !map_get(instrumenter->cursors, cursor))
        return;
    Position position = position_for(instrumenter, cursor, pointer);
    send(channel, position.index);
    send(channel, position.length);
}

// Only a kernel has these: retarget has other functions take structs in place.
static void receive_struct(Instrumenter *instrumenter, Value parameter, Type type) {
    Lowering *lowering = instrumenter->lowering;
    Value record =
        access_record(lowering, instrumenter->function, (AccessTraits){.name = ir_name(parameter)});
    IR_CALL(lowering, "cusim_check_parameter", lowering->void_type, record, parameter,
            ir_i64(lowering, ir_size_of(lowering, type)));
}

void receive_arguments(Instrumenter *instrumenter) {
    Channel channel = {instrumenter->lowering, CUSIM_PASSED_FIRST_VALUE};
    Value function = instrumenter->function, none = ir_i64(channel.lowering, 0);
    instrumenter->callers = instrumenter->is_kernel
                                ? none
                                : receive(&(Channel){channel.lowering, CUSIM_PASSED_CALLERS}, none);
    for (unsigned i = 0; i < LLVMCountParams(function); i++) {
        Value parameter = LLVMGetParam(function, i);
        LLVMAttributeRef by_value = ir_attribute(function, i + 1, "byval");
        if (by_value)
            receive_struct(instrumenter, parameter, LLVMGetTypeAttributeValue(by_value));
        else if (!instrumenter->is_kernel)
            receive_value(instrumenter, &channel, parameter);
        else if (ir_is_pointer(LLVMTypeOf(parameter)))
            map_put(&instrumenter->bases, parameter, inexact_base(channel.lowering, parameter));
        if (map_get(instrumenter->cursors, parameter))
            receive_position(instrumenter, &channel, parameter);
    }
    if (instrumenter->is_kernel)
        tag_kernel_parameters(instrumenter);
}

// Before each, since calls and other threads change it.
void pass_callers(const Instrumenter *instrumenter) {
    send(&(Channel){instrumenter->lowering, CUSIM_PASSED_CALLERS}, instrumenter->callers);
}

static Value callers_with_new_call(const Instrumenter *instrumenter) {
    static uint64_t calls;
    const Lowering *lowering = instrumenter->lowering;
    Value spread =
        LLVMBuildMul(lowering->builder, instrumenter->callers, ir_i64(lowering, 0x2545f491), "");
    return LLVMBuildAdd(lowering->builder, spread, ir_i64(lowering, ++calls), "");
}

void instrument_device_call(Instrumenter *instrumenter, Value call) {
    Lowering *lowering = instrumenter->lowering;
    if (!ir_callee(call)) {
        Value pointer = LLVMGetCalledValue(call);
        check_address(instrumenter, call, pointer);
        LLVMSetOperand(call, (unsigned)LLVMGetNumOperands(call) - 1,
                       IR_CALL(lowering, "cusim_check_callee", lowering->pointer,
                               access_record(lowering, call, (AccessTraits){0}), pointer));
    }
    Channel channel = {lowering, CUSIM_PASSED_CALLERS};
    send(&channel, callers_with_new_call(instrumenter));
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++) {
        send_value(instrumenter, &channel, LLVMGetOperand(call, i));
        if (ir_callee(call) && i < LLVMCountParams(ir_callee(call)))
            send_position(instrumenter, &channel, LLVMGetParam(ir_callee(call), i),
                          LLVMGetOperand(call, i));
    }
    LLVMPositionBuilderBefore(lowering->builder, LLVMGetNextInstruction(call));
    channel.next = CUSIM_PASSED_FIRST_VALUE;
    if (LLVMTypeOf(call) != lowering->void_type)
        receive_value(instrumenter, &channel, call);
    if (map_get(instrumenter->cursors, call))
        receive_position(instrumenter, &channel, call);
}

void pass_result(Instrumenter *instrumenter, Value ret) {
    Lowering *lowering = instrumenter->lowering;
    if (instrumenter->mark)
        IR_CALL(lowering, "cusim_check_leave", lowering->void_type, instrumenter->mark);
    if (!LLVMGetNumOperands(ret))
        return;
    Channel channel = {lowering, CUSIM_PASSED_FIRST_VALUE};
    send_value(instrumenter, &channel, LLVMGetOperand(ret, 0));
    send_position(instrumenter, &channel, instrumenter->function, LLVMGetOperand(ret, 0));
}
