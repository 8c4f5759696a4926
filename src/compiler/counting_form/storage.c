// Which memory an address is in, as far as nvcc knows that too.
#include "compiler/counting_form/counter.h"

#include "compiler/threads/copies.h"

#include <stdlib.h>
#include <string.h>

static bool is_restricted(Value argument) {
    Value function = LLVMGetParamParent(argument);
    unsigned index = 0;
    while (LLVMGetParam(function, index) != argument)
        index++;
    return LLVMGetStringAttributeAtIndex(function, index + 1, RESTRICT_ATTRIBUTE,
                                         sizeof RESTRICT_ATTRIBUTE - 1);
}

// The runtime copies a __constant__ variable into device memory like any other.
static bool is_constant_memory(Value find_copy) {
    enum { ORIGINAL_FIELD = 2 };
    Value record = LLVMIsAGlobalVariable(LLVMGetOperand(find_copy, 0));
    Value fields = record ? LLVMGetInitializer(record) : NULL;
    return fields &&
           ir_space_of(ir_base_object(LLVMGetOperand(fields, ORIGINAL_FIELD))) == SPACE_CONSTANT;
}

static bool is_in_parameter(Counter *counter, Value address) {
    Base base = base_find(&counter->bases, address);
    return base.kind == BASE_OWN && LLVMIsAArgument(base.pointer);
}

Storage storage_of(Counter *counter, Value address) {
    Base base = base_find(&counter->bases, address);
    Value pointer = base.pointer, unrestricted = counter->lowering->null;
    if (base.kind == BASE_OWN || ir_name_starts(pointer, OWN_STORAGE_NAME))
        return (Storage){STORAGE_UNCOUNTED, NULL};
    // PTX may reach one variable from another's address.
    if (base.kind == BASE_SHARED)
        return (Storage){STORAGE_SHARED, ir_calls(pointer, "cusim_abi_shared") &&
                                                 !counter->lowering->options.from_ptx
                                             ? LLVMGetOperand(pointer, 0)
                                             : NULL};
    if (ir_calls(pointer, FIND_COPY) && is_constant_memory(pointer))
        return (Storage){STORAGE_UNCOUNTED, NULL};
    if (counter->kernel && LLVMIsAArgument(pointer) && is_restricted(pointer))
        return (Storage){STORAGE_GLOBAL, pointer};
    bool is_given = LLVMIsAArgument(pointer) ||
                    (LLVMIsALoadInst(pointer) && is_in_parameter(counter, access_address(pointer)));
    return base.kind != BASE_UNKNOWN || (counter->kernel && is_given)
               ? (Storage){STORAGE_GLOBAL, unrestricted}
               : (Storage){STORAGE_UNKNOWN, NULL};
}

bool storage_may_overlap(Storage a, Storage b) {
    return !a.kind || !b.kind ||
           (a.kind == b.kind && (!a.object || !b.object || a.object == b.object));
}

static LLVMMetadataRef type_node(const Lowering *lowering, LLVMMetadataRef parent, size_t number) {
    char *name = format_text("cusim.storage.%zu", number);
    LLVMMetadataRef fields[] = {LLVMMDStringInContext2(lowering->context, name, strlen(name)),
                                parent, LLVMValueAsMetadata(ir_i64(lowering, 0))};
    free(name);
    return LLVMMDNodeInContext2(lowering->context, fields, parent ? COUNT_OF(fields) : 1);
}

// Type-based alias analysis has a tree of types, in which siblings never overlap.
void storage_annotate(Counter *counter, Value function) {
    const Lowering *lowering = counter->lowering;
    Map objects = {0};
    FOR_EACH_INSTRUCTION(access, function) {
        if (!LLVMIsALoadInst(access) && !LLVMIsAStoreInst(access))
            continue;
        Storage storage = storage_of(counter, access_address(access));
        if (!storage.kind)
            continue;
        LLVMMetadataRef type = type_node(lowering, type_node(lowering, NULL, 0), storage.kind);
        if (storage.object && !map_get(&objects, storage.object))
            map_put(&objects, storage.object, type_node(lowering, type, objects.count));
        type = storage.object ? map_get(&objects, storage.object) : type;
        LLVMMetadataRef tag[] = {type, type, LLVMValueAsMetadata(ir_i64(lowering, 0))};
        LLVMSetMetadata(access, ir_metadata_kind(lowering, "tbaa"),
                        LLVMMetadataAsValue(lowering->context,
                                            LLVMMDNodeInContext2(lowering->context, tag, 3)));
    }
    map_free(&objects);
}
