// What a recurrent network does between its matrix products. Past its end, a sequence keeps its state and gives zeros.
#include "libraries/cudnn/kernels/numbers.cuh"

KERNEL(move_sequences, Sequences) {
  TAKE_INDEX;
  const int column = index % p.width, sequence = index / p.width % p.batch, step = index / p.width / p.batch;
  const int64_t row = p.layout == PACKED        ? p.starts[step] + sequence
                      : p.layout == BATCH_MAJOR ? (int64_t)sequence * p.steps + step
                                                : index / p.width;
  const bool is_active = step < p.lengths[sequence];
  if (!p.is_outward)
    store(p.ours, index, is_active ? load(p.theirs, row * p.width + column) : 0);
  else if (is_active || (p.fills && p.layout != PACKED))
    store(p.theirs, row * p.width + column, is_active ? load(p.ours, index) : p.fill);
}

// One hidden unit of one sequence. An LSTM's gates are input, forget, cell and output; a GRU's, reset, update and new.
struct Unit {
  const Step &p;
  const unsigned index;

  __device__ bool is_active() const { return p.step < p.lengths[index / p.hidden]; }
  __device__ int64_t gate(int number) const {
    int gates = p.cell == LSTM_CELL ? 4 : p.cell == GRU_CELL ? 3 : 1;
    return ((int64_t)(index / p.hidden) * gates + number) * p.hidden + index % p.hidden;
  }
  __device__ double sum(Array product, Array bias, int number) const {
    return load(product, gate(number)) + load(bias, number * p.hidden + index % p.hidden);
  }
  __device__ double from_input(int number) const { return sum(p.gates, p.input_bias, number); }
  __device__ double from_state(int number) const { return sum(p.recurrent, p.recurrent_bias, number); }
  __device__ double from_both(int number) const { return from_input(number) + from_state(number); }
  __device__ double keep(int number, double value) const { return store(p.gates, gate(number), value), value; }
  __device__ double kept(int number) const { return load(p.gates, gate(number)); }
  __device__ void set_gradient(int number, double value, double recurrent_factor = 1) const {
    store(p.d_gates, gate(number), value);
    if (p.cell == GRU_CELL) store(p.d_recurrent, gate(number), value * recurrent_factor);
  }
};

// The gates' values replace the input's products, for the gradient.
KERNEL(cell_forward, Step) {
  TAKE_INDEX;
  const Unit u = {p, index};
  double first = u.from_both(0), result;
  if (p.cell == LSTM_CELL) {
    double before = load(p.c_before, index);
    double after = u.keep(1, sigmoid(u.from_both(1))) * before +
                   u.keep(0, sigmoid(first)) * u.keep(2, hyperbolic_tangent(u.from_both(2)));
    store(p.c_after, index, u.is_active() ? after : before);
    result = u.keep(3, sigmoid(u.from_both(3))) * hyperbolic_tangent(after);
  } else if (p.cell == GRU_CELL) {
    double reset = u.keep(0, sigmoid(first)), update = u.keep(1, sigmoid(u.from_both(1))), candidate = u.from_state(2);
    store(p.candidate, index, candidate);
    result = (1 - update) * u.keep(2, hyperbolic_tangent(u.from_input(2) + reset * candidate)) +
             update * load(p.h_before, index);
  } else if (p.cell == TANH_CELL) {
    result = u.keep(0, hyperbolic_tangent(first));
  } else {
    // As in cuDNN, the slope at zero is one, which the result alone would not tell.
    result = u.keep(0, first) < 0 ? 0 : first;
  }
  store(p.memory, index, u.is_active() ? result : 0);
}

// `fresh` is the cell's result, after any projection.
KERNEL(emit_state, Step) {
  TAKE_INDEX;
  const int64_t sequence = index / p.width;
  double fresh = load(p.fresh, index);
  store(p.h_after, index, p.step < p.lengths[sequence] ? fresh : load(p.h_before, index));
  store(p.output, sequence * p.output_width + index % p.width, fresh);
}

KERNEL(absorb_gradient, Step) {
  TAKE_INDEX;
  const int64_t sequence = index / p.width;
  const bool is_active = p.step < p.lengths[sequence];
  double sum = load(p.dh, index) + load(p.d_output, sequence * p.output_width + index % p.width);
  store(p.d_fresh, index, is_active ? sum : 0);
  if (is_active) store(p.dh, index, 0);
}

KERNEL(cell_backward, Step) {
  TAKE_INDEX;
  const Unit u = {p, index};
  const double d = load(p.d_memory, index), first = u.kept(0);
  if (p.cell == LSTM_CELL) {
    double forget = u.kept(1), cell = u.kept(2), output = u.kept(3), squashed = hyperbolic_tangent(load(p.c_after, index));
    double dc = u.is_active() ? load(p.dc, index) + d * output * (1 - squashed * squashed) : 0;
    u.set_gradient(0, dc * cell * first * (1 - first));
    u.set_gradient(1, dc * load(p.c_before, index) * forget * (1 - forget));
    u.set_gradient(2, dc * first * (1 - cell * cell));
    u.set_gradient(3, d * squashed * output * (1 - output));
    if (u.is_active()) store(p.dc, index, dc * forget);
  } else if (p.cell == GRU_CELL) {
    double update = u.kept(1), fresh = u.kept(2), d_fresh = d * (1 - update) * (1 - fresh * fresh);
    u.set_gradient(0, d_fresh * load(p.candidate, index) * first * (1 - first));
    u.set_gradient(1, d * (load(p.h_before, index) - fresh) * update * (1 - update));
    u.set_gradient(2, d_fresh, first);
    blend(p.dh, index, d * update, 1);
  } else {
    u.set_gradient(0, p.cell == TANH_CELL ? d * (1 - first * first) : first >= 0 ? d : 0);
  }
}

// The step of the SplitMix64 generator.
INLINE uint64_t draw(uint64_t seed, uint64_t number) {
  uint64_t bits = seed + (number + 1) * 0x9e3779b97f4a7c15;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return bits ^ bits >> 31;
}

KERNEL(draw_key, Dropout) {
  TAKE_INDEX;
  *p.key = draw(p.state[0], p.state[1]++);
}

KERNEL(drop_out, Dropout) {
  TAKE_INDEX;
  const bool is_kept = (draw(*p.key, p.first + index) >> 40) * 0x1p-24f >= p.probability;
  store(p.values, index, is_kept ? load(p.values, index) / (1 - p.probability) : 0);
}
