/* Programs reach into the toolkit's inner directory for this header. */
#include "../host_config.h"
