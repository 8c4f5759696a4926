/* Programs reach into the toolkit's inner directory for this header. */
#include "../common_functions.h"
