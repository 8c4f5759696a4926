/* Programs reach into the toolkit's inner directory for this header. */
#include "../host_defines.h"
