template <class T> __global__ void increment(T *cell) {
    ++*cell;
}

void library_launch(int *out);
