#include "sim/engine/shared_stack.h"

#include "sim/engine/fiber.h"
#include "sim/report/report.h"

#include <stdlib.h>
#include <string.h>

#ifdef WITH_ASAN
#include <sanitizer/asan_interface.h>
#endif

typedef struct Sharer {
    Fiber fiber;
    char *frames; // null until it is first moved out
    size_t room;
} Sharer;

struct SharedStack {
    Carrier *owner; // never runs: it is there for its stack
    Carrier *mover; // does the copying, since a stack cannot be replaced while it is in use
    Sharer *occupant, *arriving;
    void (*start)(void *carrier);
    size_t sharers;
};

static Sharer *sharer_of(Carrier *carrier) {
    return (Sharer *)fiber_of(carrier);
}

static size_t bytes_in_use(const Sharer *parked) {
    return (size_t)(parked->fiber.carrier.stack_high - (char *)parked->fiber.saved.stack_pointer);
}

static void move_out(Sharer *parked) {
    size_t size = bytes_in_use(parked);
    if (size > parked->room) {
        parked->frames = report_unless_allocated(realloc(parked->frames, size));
        parked->room = size;
    }
#ifdef WITH_ASAN
    __asan_unpoison_memory_region(parked->fiber.saved.stack_pointer, size);
#endif
    memcpy(parked->frames, parked->fiber.saved.stack_pointer, size);
}

static void move_in(const SharedStack *stack, Sharer *parked) {
    Carrier *carrier = &parked->fiber.carrier;
    if (parked->frames)
        memcpy(parked->fiber.saved.stack_pointer, parked->frames, bytes_in_use(parked));
    else
        stack_prepare(&parked->fiber.saved, carrier->stack_low,
                      (size_t)(carrier->stack_high - carrier->stack_low), stack->start, carrier);
}

static void mover_main(void *data) {
    fiber_begin();
    Carrier *mover = data;
    SharedStack *stack = mover->shared_stack;
    for (;;) {
        if (stack->occupant)
            move_out(stack->occupant);
        stack->occupant = stack->arriving;
        move_in(stack, stack->occupant);
        fiber_transfer(mover, &stack->occupant->fiber.carrier);
    }
}

void shared_stack_transfer(Carrier *from, Carrier *to) {
    SharedStack *stack = to->shared_stack;
    stack->arriving = sharer_of(to);
    fiber_transfer(from, stack->arriving == stack->occupant ? to : stack->mover);
}

static SharedStack *create(size_t stack_size, void (*start)(void *carrier)) {
    SharedStack *stack = report_unless_allocated(malloc(sizeof *stack));
    *stack = (SharedStack){.owner = fiber_create(stack_size, start),
                           .mover = fiber_create(stack_size, mover_main),
                           .start = start};
    stack->mover->shared_stack = stack;
    return stack;
}

Carrier *shared_stack_add(SharedStack **stack, size_t stack_size, void (*start)(void *carrier)) {
    if (!*stack)
        *stack = create(stack_size, start);
    (*stack)->sharers++;
    Sharer *sharer = report_unless_allocated(aligned_alloc(_Alignof(Sharer), sizeof(Sharer)));
    *sharer = (Sharer){.fiber.carrier = {.stack_low = (*stack)->owner->stack_low,
                                         .stack_high = (*stack)->owner->stack_high,
                                         .stack_size = stack_size,
                                         .shared_stack = *stack}};
    return &sharer->fiber.carrier;
}

void shared_stack_remove(Carrier *parked) {
    SharedStack *stack = parked->shared_stack;
    Sharer *sharer = sharer_of(parked);
    if (stack->occupant == sharer)
        stack->occupant = NULL;
    free(sharer->frames);
    free(sharer);
    if (--stack->sharers)
        return;
    fiber_destroy(stack->owner);
    fiber_destroy(stack->mover);
    free(stack);
}
