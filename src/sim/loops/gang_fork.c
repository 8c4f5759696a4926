// Splitting a gang, for when some of its lanes must wait and the others must go on.
//
// The state of a gang is its fiber's stack, which is full of pointers into itself. So both parts
// keep the same fiber, and each has its image copied in for its turn. A lane's local arrays are in
// both images, but only the part that has the lane ever touches them. This is slow, and it is rare:
// it lasts only if lanes of one gang wait at different places.
#include "sim/kernel/probe.h"
#include "sim/loops/crew.h"

#include <stdlib.h>
#include <string.h>

struct StackImage {
    SavedStack saved;
    size_t size;
    char bytes[];
};

// Covers what a switch pushes below the frame that asks for it.
enum { SWITCH_ROOM = 1024 };

__attribute__((noinline)) void gang_park_image(Crew *crew, Gang *gang, Carrier *carrier) {
    carrier->parked_at = (const char *)__builtin_frame_address(0) - SWITCH_ROOM;
    crew->to_save = gang;
    fiber_transfer(carrier, crew->home);
}

void gang_save_image(Gang *gang) {
    Carrier *carrier = gang->carrier;
    size_t size = (size_t)(carrier->stack_high - carrier->parked_at);
    gang->image = report_unless_allocated(realloc(gang->image, sizeof(StackImage) + size));
    gang->image->saved = *fiber_saved_stack(carrier);
    gang->image->size = size;
    memcpy(gang->image->bytes, carrier->parked_at, size);
}

void gang_restore_image(const Gang *gang) {
    const StackImage *image = gang->image;
    *fiber_saved_stack(gang->carrier) = image->saved;
    memcpy(gang->carrier->stack_high - image->size, image->bytes, image->size);
}

void gang_fork(Crew *crew, uint32_t kept) {
    Gang *self = crew->current, *twin = &crew->gangs[crew->gang_count++];
    *twin = *self;
    twin->lanes &= ~kept;
    twin->previous = self;
    twin->image = NULL;
    twin->turns_given = 0;
    self->lanes = kept;
    self->next->previous = twin;
    self->next = twin;
    crew->live++;
    crew->quorum++;
    crew->desk.has_split = true;
    probe_disturb(crew->launch);

    // `self` goes on at once from the stack as it is, and so must have no image to be restored.
    free(self->image);
    self->image = NULL;
    gang_park_image(crew, twin, self->carrier);
    if (crew->current == self)
        self->image = report_unless_allocated(malloc(sizeof(StackImage)));
}

bool gang_review_sharing(Gang *gang, bool ending) {
    const Gang *other = gang->next;
    while (other != gang && other->carrier != gang->carrier)
        other = other->next;
    if (other == gang || ending) {
        free(gang->image);
        gang->image = NULL;
    }
    return other != gang;
}
