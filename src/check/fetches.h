// The checker's part in textures and surfaces.
#ifndef CUSIM_CHECK_FETCHES_H
#define CUSIM_CHECK_FETCHES_H

// Any thread. `note` is the object's.
void fetches_note_destruction(void **note);

#endif
