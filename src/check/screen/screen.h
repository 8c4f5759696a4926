// The screen: a fast trial of a launch, a gang at a time and on every worker, which only decides
// that there is surely nothing to report. On any doubt it undoes the launch, and the one-thread
// checker runs it. So every finding is that checker's, however the workers interleave.
//
// Within a launch, it knows the order that barriers and a whole warp's __syncwarp give. From one
// launch to the next it keeps little but what is defined; solitude.h says why that is enough. It
// must leave the same results as the one-thread checker too, which is the matter of turns.h.
#ifndef CUSIM_CHECK_SCREEN_SCREEN_H
#define CUSIM_CHECK_SCREEN_SCREEN_H

#include "sim/host/forms.h"
#include "sim/kernel/model.h"

// True if it has run the launch.
bool screen_pass(const Launch *launch, ScreenForm *form);

#endif
