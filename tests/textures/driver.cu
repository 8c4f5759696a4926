// An array, its copies and a texture through the driver API, which counts across in bytes.
#include "textures.h"

#include <cuda.h>

__global__ void fetch(CUtexObject texture, float *out) {
    *out = tex2D<float>(texture, 2, 1);
}

int main() {
    float *out;
    OK(cudaMallocManaged(&out, sizeof *out));
    CUDA_RESOURCE_DESC resource = {CU_RESOURCE_TYPE_ARRAY};
    CUDA_ARRAY_DESCRIPTOR shape = {4, 2, CU_AD_FORMAT_UNSIGNED_INT16, 1};
    EXPECT(!cuArrayCreate(&resource.res.array.hArray, &shape));
    unsigned short texels[] = {0, 65535};
    CUDA_MEMCPY2D copy = {};
    copy.srcMemoryType = CU_MEMORYTYPE_HOST;
    copy.srcHost = texels;
    copy.dstMemoryType = CU_MEMORYTYPE_ARRAY;
    copy.dstArray = resource.res.array.hArray;
    copy.dstXInBytes = 2;
    copy.dstY = copy.Height = 1;
    copy.WidthInBytes = sizeof texels;
    EXPECT(!cuMemcpy2D(&copy));

    CUDA_TEXTURE_DESC how = {};
    CUtexObject texture;
    EXPECT(!cuTexObjectCreate(&texture, &resource, &how, nullptr));
    fetch<<<1, 1>>>(texture, out);
    EXPECT(!cuCtxSynchronize() && *out == 1);
    EXPECT(!cuTexObjectDestroy(texture) && !cuArrayDestroy(resource.res.array.hArray));
    OK(cudaFree(out));
    puts("PASS");
}
