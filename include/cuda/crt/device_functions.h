/* Programs reach into the toolkit's inner directory for this header. */
#include "../device_functions.h"
