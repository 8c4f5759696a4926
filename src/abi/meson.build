abi_sources = files('image_format.c', 'ledger.c', 'nvrtc_library.c', 'request.c', 'tensor_map.c', 'vectors.c')
