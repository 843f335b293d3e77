#include "shapes.cuh"

__device__ int destroyed;
__constant__ int scale[2] = {1, 1};
__managed__ int total;

namespace {
struct Square : Shape {
  int side;
  __device__ explicit Square(int side) : side(side) {}
  __device__ ~Square() override { atomicAdd(&destroyed, 1); }
  __device__ int area() const override { return scale[0] * side * side; }
};

struct Named {
  __device__ virtual char initial() const { return 'T'; }
};

// Its Shape is not its first base, so calls go through thunks.
struct Triangle : Named, Shape {
  int base;
  __device__ explicit Triangle(int base) : base(base) {}
  __device__ ~Triangle() override { atomicAdd(&destroyed, 100); }
  __device__ int area() const override { return scale[1] * base + initial(); }
};
} // namespace

__device__ Shape *make_shape(int index) {
  if (index % 3) return new Square(index);
  return new Triangle(index);
}

__device__ bool is_odd(int number) { return number != 0 && is_even(number - 1); }

static __global__ void build(Shape **shapes) { shapes[threadIdx.x] = make_shape(threadIdx.x); }

void build_shapes(Shape **shapes, int count) {
  build<<<1, count>>>(shapes);
  add_to_tally<<<1, 3>>>(10);
}
