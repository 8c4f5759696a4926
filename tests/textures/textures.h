// What the programs here share.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <cstring>

#define EXPECT(condition) \
    ((condition) ? (void)0 : (printf("FAIL at line %d: %s\n", __LINE__, #condition), exit(1)))
#define OK(call) EXPECT((call) == cudaSuccess)

template <class T> void upload(cudaArray_t array, const T *texels, cudaStream_t stream = nullptr) {
    cudaExtent size;
    OK(cudaArrayGetInfo(nullptr, &size, nullptr, array));
    cudaMemcpy3DParms copy = {};
    copy.extent = {size.width, size.height ?: 1, size.depth ?: 1};
    copy.srcPtr = {(void *)texels, size.width * sizeof(T), size.width, copy.extent.height};
    copy.dstArray = array;
    copy.kind = cudaMemcpyHostToDevice;
    OK(cudaMemcpy3DAsync(&copy, stream));
}

template <class T> cudaResourceDesc array_of(const T *texels, cudaExtent size, unsigned flags = 0) {
    cudaChannelFormatDesc format = cudaCreateChannelDesc<T>();
    cudaResourceDesc resource = {};
    OK(cudaMalloc3DArray(&resource.res.array.array, &format, size, flags));
    if (texels)
        upload(resource.res.array.array, texels);
    return resource;
}

template <class T> cudaResourceDesc linear(T *texels, size_t count) {
    cudaResourceDesc resource = {cudaResourceTypeLinear};
    resource.res.linear = {texels, cudaCreateChannelDesc<T>(), count * sizeof(T)};
    return resource;
}

inline cudaTextureDesc settings(cudaTextureFilterMode filter = cudaFilterModePoint,
                                cudaTextureAddressMode mode = cudaAddressModeClamp) {
    cudaTextureDesc made = {{mode, mode, mode}, filter};
    made.normalizedCoords = mode == cudaAddressModeWrap || mode == cudaAddressModeMirror;
    return made;
}

inline cudaTextureObject_t texture_of(cudaResourceDesc resource, cudaTextureDesc how = settings(),
                                      const cudaResourceViewDesc *view = nullptr) {
    cudaTextureObject_t object;
    OK(cudaCreateTextureObject(&object, &resource, &how, view));
    return object;
}

inline cudaSurfaceObject_t surface_of(cudaResourceDesc resource) {
    cudaSurfaceObject_t object;
    OK(cudaCreateSurfaceObject(&object, &resource));
    return object;
}
