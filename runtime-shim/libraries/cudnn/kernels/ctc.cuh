// Connectionist temporal classification (Graves and others, 2006), in logarithms. A block takes one sequence, whose states
// are its labels with a blank before, between and after them.
#include "libraries/cudnn/kernels/numbers.cuh"

#define NEVER (-1e300)

INLINE double logarithm(double x) { return __log2f((float)x) * 0x1.62e42fefa39efp-1; }

ROUTINE double add_logarithms(double a, double b) {
  return a < b ? b + logarithm(1 + exponential(a - b)) : a + logarithm(1 + exponential(b - a));
}

struct Lattice {
  const Alignment &p;
  const int *labels;
  int steps, states;
  // For each step: the softmax's denominator; and for each state too, the ways to it and from it.
  double *totals, *forward, *backward;

  __device__ int symbol(int state) const { return state % 2 ? labels[state / 2] : 0; }
  __device__ int64_t offset(const Planes &t, int step, int symbol) const {
    return step * t.point_stride + blockIdx.x * t.batch_stride + symbol * t.channel_stride;
  }
  __device__ double activation(int step, int symbol) const {
    return load(p.activations.array, offset(p.activations, step, symbol));
  }
  __device__ double chance(int step, int symbol) const { return activation(step, symbol) - totals[step]; }

  // Goes forward in time if `sign` is 1, and backward if it is -1. Both count the chance of the state itself.
  __device__ void walk(double *ways, int sign) const {
    for (int taken = 0; taken < steps; taken++) {
      const int step = sign > 0 ? taken : steps - 1 - taken;
      for (int state = threadIdx.x; state < states; state += BLOCK_THREADS) {
        const int room = sign > 0 ? state : states - 1 - state;
        const double *earlier = ways + (int64_t)(step - sign) * states + state;
        double sum = taken > 0 ? earlier[0] : room < 2 ? 0 : NEVER;
        if (taken > 0 && room > 0) sum = add_logarithms(sum, earlier[-sign]);
        if (taken > 0 && room > 1 && symbol(state) != symbol(state - 2 * sign))
          sum = add_logarithms(sum, earlier[-2 * sign]);
        ways[(int64_t)step * states + state] = sum + chance(step, symbol(state));
      }
      __syncthreads();
    }
  }
};

KERNEL(ctc_loss, Alignment) {
  const int *labels = p.labels;
#pragma unroll 1
  for (int earlier = 0; earlier < blockIdx.x; earlier++) labels += p.label_lengths[earlier];
  const int steps = min(p.input_lengths[blockIdx.x], p.steps), states = 2 * p.label_lengths[blockIdx.x] + 1;
  const int64_t size = (int64_t)p.steps * p.most_states;
  double *own = p.scratch + blockIdx.x * (p.steps + 2 * size);
  const Lattice l = {p, labels, states <= p.most_states ? steps : 0, states, own, own + p.steps, own + p.steps + size};
  for (int step = threadIdx.x; step < l.steps; step += BLOCK_THREADS) {
    double top = NEVER, sum = 0;
#pragma unroll 1
    for (int symbol = 0; symbol < p.alphabet; symbol++) top = fmax(top, l.activation(step, symbol));
#pragma unroll 1
    for (int symbol = 0; symbol < p.alphabet; symbol++) sum += exponential(l.activation(step, symbol) - top);
    l.totals[step] = top + logarithm(sum);
  }
  __syncthreads();
#pragma unroll 1
  for (int sign = -1; sign <= 1; sign += 2) l.walk(sign > 0 ? l.forward : l.backward, sign);
  const double whole = l.steps <= 0 ? NEVER : add_logarithms(l.backward[0], states > 1 ? l.backward[1] : NEVER);
  const bool is_possible = !(whole <= NEVER / 2);
  if (threadIdx.x == 0) store(p.costs, blockIdx.x, is_possible ? -whole : 0);
  if (!is_possible && p.skips_impossible) return;
  for (int step = threadIdx.x; step < steps; step += BLOCK_THREADS) {
#pragma unroll 1
    for (int symbol = 0; symbol < p.alphabet; symbol++)
      store(p.gradients.array, l.offset(p.gradients, step, symbol), is_possible ? exponential(l.chance(step, symbol)) : 0);
#pragma unroll 1
    for (int state = 0; is_possible && state < states; state++) {
      const int64_t at = (int64_t)step * states + state;
      double share = exponential(l.forward[at] + l.backward[at] - l.chance(step, l.symbol(state)) - whole);
      blend(p.gradients.array, l.offset(p.gradients, step, l.symbol(state)), -share, 1);
    }
  }
}
