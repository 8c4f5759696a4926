// The twins of the functions that may use the default stream, for programs built with
// --default-stream per-thread. The macro gives each function its twin's symbol, and changes what
// api_name_stream makes of a null stream.
#define CUDA_API_PER_THREAD_DEFAULT_STREAM

// NOLINTBEGIN(bugprone-suspicious-include)
#include "ordered_copies.c"
#include "ordered_graphs.c"
#include "ordered_launches.c"
#include "ordered_memory.c"
#include "ordered_streams.c"
// NOLINTEND(bugprone-suspicious-include)
