CUDA_HOME ?= /usr/local/cuda
NVCC = "$(CUDA_HOME)/bin/nvcc"
NVCCFLAGS = -O2 -gencode arch=compute_80,code=sm_80 -Xcompiler -fPIC -MMD -MP
OBJECTS = main.o add_up.o factor_7.o

all: program linked_by_nvcc

program: $(OBJECTS) device_link.o libscale.so
	$(CXX) -o $@ $(OBJECTS) device_link.o -L. -lscale -Wl,-rpath,'$$ORIGIN' \
	    -L"$(CUDA_PATH)/lib64" -lcudadevrt -lcudart

linked_by_nvcc: $(OBJECTS) libscale.so
	nvcc -arch=sm_80 -o $@ $(OBJECTS) -L. -lscale -Xlinker -rpath,'\$$ORIGIN'

device_link.o: add_up.o factor_7.o
	$(NVCC) -arch=sm_80 -dlink -o $@ $^

libscale.so: scale.o factor_3.o
	$(NVCC) -arch=sm_80 -shared -o $@ $^

factor_3.o factor_7.o: factor_%.o: factor.cu
	$(NVCC) $(NVCCFLAGS) -DFACTOR=$* -dc -o $@ $<

%.o: %.cu
	$(NVCC) $(NVCCFLAGS) -dc $<

main.o: main.cpp
	$(CXX) -Wall -Wextra -Werror -MMD -I"$(CUDA_HOME)/include" -c $<

-include $(wildcard *.d)
