/* Programs reach into the toolkit's inner directory for this header. */
#include "../math_functions.h"
