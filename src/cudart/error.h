#ifndef CUSIM_CUDART_ERROR_H
#define CUSIM_CUDART_ERROR_H

// Forgets the device's fault and the calling thread's last error.
void error_reset(void);

// Makes an error's name or description memory that kernels may read, and returns it.
const char *error_text_for_kernels(const char *text);

#endif
