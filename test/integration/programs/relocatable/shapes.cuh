#pragma once

#include "../report.cuh"

struct Shape {
  __device__ virtual ~Shape() {}
  __device__ virtual int area() const = 0;
};

struct Matrix {
  int cells[3][3];
};

using Operation = int (*)(int, int);

extern __device__ int destroyed;
extern __constant__ int scale[2];
extern __device__ Operation operations[2];
extern __managed__ int total;

__device__ Shape *make_shape(int index);
__device__ Matrix squared(Matrix matrix);
__device__ int neighbour_of(int value);
__device__ bool is_even(int number);
__device__ bool is_odd(int number);

// Weak: every part has a copy of these, and all must use one.
template <typename T> __device__ T &tally() {
  static T count;
  return count;
}
template <typename T> __global__ void add_to_tally(T amount) { atomicAdd(&tally<T>(), amount); }

void build_shapes(Shape **shapes, int count);
void run_private_kernel(int *out);
