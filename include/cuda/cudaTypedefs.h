/* cusim lacks the driver API, and so the types of its entry points. CUB includes this all the same.
 */
#include "cuda.h"
