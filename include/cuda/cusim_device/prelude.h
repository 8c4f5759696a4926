/* The device side of the language, which every CUDA compilation gets without asking. */
#ifndef __CUSIM_DEVICE_PRELUDE_H__
#define __CUSIM_DEVICE_PRELUDE_H__

#include "../host_defines.h"

/* With -rdc, Thrust and CUB would otherwise launch kernels from kernels. */
#ifndef CUB_DISABLE_CDP
#define CUB_DISABLE_CDP
#endif

/* A program may be built with -DT=float. */
#pragma push_macro("T")
#undef T

/* These two declare device overloads of the C library's functions, and must precede its headers. */
#include "libc.h"
#include "math_forward.h"

#include "cxx.h"

#include <assert.h>
#include <climits>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>

#include "../device_types.h"
#include "../vector_types.h"
#include "atomic_builtins.h"
#include "atomics.h"
#include "barriers.h"
#include "builtins.h"
#include "cache_hints.h"
#include "clusters.h"
#include "math.h"
#include "spaces.h"
#include "textures.h"
#include "warp.h"

#pragma pop_macro("T")

#endif
