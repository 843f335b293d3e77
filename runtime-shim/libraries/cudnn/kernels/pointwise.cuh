#include "libraries/cudnn/kernels/numbers.cuh"

KERNEL(set_words, Words) {
  TAKE_INDEX;
  p.to[index] = p.words[index];
}

// A NaN goes through.
INLINE double operate(const Pointwise &p, double a, double b) {
  switch (p.op) {
  case FILL: return p.a_scale;
  case ADD: return a + b;
  case SUBTRACT: return a - b;
  case MULTIPLY: return a * b;
  case MINIMUM: return a < b || a != a ? a : b;
  case MAXIMUM: return a > b || a != a ? a : b;
  case RELU: return a > p.upper ? p.upper : a < p.lower ? p.lower + (p.slope ? p.slope * (a - p.lower) : 0) : a;
  case ELU: return a < 0 ? p.slope * exponential_less(a, 1) : a;
  case SIGMOID: return sigmoid(a);
  case TANH: return hyperbolic_tangent(a);
  default: return a;
  }
}

KERNEL(pointwise, Pointwise) {
  TAKE_INDEX;
  int64_t a = 0, b = 0, y = 0;
  unsigned rest = index;
#pragma unroll
  for (int axis = 0; axis < MAX_RANK; axis++) {
    if (rest == 0) break;
    unsigned at = rest % p.y.sizes[axis];
    rest /= p.y.sizes[axis];
    a += at * p.a.strides[axis], b += at * p.b.strides[axis], y += at * p.y.strides[axis];
  }
  double second = p.b_scale == 0 ? 0 : p.b_scale * load(p.b.array, b);
  store(p.y.array, y, operate(p, p.a_scale * load(p.a.array, a), second));
}
