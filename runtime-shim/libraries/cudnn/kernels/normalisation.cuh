// Batch normalisation and its gradient: sums over each channel, then each channel's coefficients, then each element.
#include "libraries/cudnn/kernels/numbers.cuh"

// `element` counts a channel's elements over the whole batch.
INLINE int64_t offset_in(const Planes &t, int points, int channel, unsigned element) {
  return element / points * t.batch_stride + channel * t.channel_stride + element % points * t.point_stride;
}

INLINE double element_of(const Planes &t, int points, int channel, unsigned element) {
  return load(t.array, offset_in(t, points, channel, element));
}

INLINE double mean_for_gradient(const Normalisation &p, int channel) {
  return p.saved_mean.at ? load(p.saved_mean, channel) : p.coefficients[channel].mean;
}

// A channel's first element stands in for its mean, so that the sum of squares does not cancel.
KERNEL(sum_channels, Normalisation) {
  __shared__ double sums[2][BLOCK_THREADS];
  const int channel = blockIdx.x / p.parts * p.width + threadIdx.x % p.width, part = blockIdx.x % p.parts;
  const unsigned workers = BLOCK_THREADS / p.width, elements = channel < p.channels ? p.batch * p.points : 0;
  const bool is_gradient = p.phase == DIFFERENTIATE;
  double centre = !elements ? 0 : is_gradient ? mean_for_gradient(p, channel) : element_of(p.x, 1, channel, 0);
  double plain = 0, weighted = 0;
#pragma unroll 1
  for (unsigned i = part * workers + threadIdx.x / p.width; i < elements; i += p.parts * workers) {
    double x = element_of(p.x, p.points, channel, i) - centre;
    double term = is_gradient ? element_of(p.dy, p.points, channel, i) : x;
    plain += term, weighted += term * x;
  }
  for (unsigned half = BLOCK_THREADS / 2; half >= p.width; half /= 2) {
    if (threadIdx.x >= half && threadIdx.x < 2 * half) sums[0][threadIdx.x] = plain, sums[1][threadIdx.x] = weighted;
    __syncthreads();
    if (threadIdx.x < half) plain += sums[0][threadIdx.x + half], weighted += sums[1][threadIdx.x + half];
  }
  if (threadIdx.x >= p.width || !elements) return;
  double *own = p.sums + 2 * ((int64_t)channel * p.parts + part);
  own[0] = plain, own[1] = weighted;
}

INLINE Coefficients to_normalise(const Normalisation &p, int channel, double mean, double variance) {
  double inverse = 1 / __dsqrt_rn(variance + p.epsilon);
  return {mean, inverse, 0, load(p.scale, channel) * inverse, load(p.bias, channel)};
}

INLINE Coefficients measure(const Normalisation &p, int channel, double size, double plain, double weighted) {
  double shift = plain / size, variance = weighted / size - shift * shift;
  if (variance < 0) variance = 0;
  Coefficients result = to_normalise(p, channel, element_of(p.x, 1, channel, 0) + shift, variance);
  blend(p.running_mean, channel, p.momentum * result.mean, 1 - p.momentum);
  blend(p.running_variance, channel, p.momentum * variance * (size > 1 ? size / (size - 1) : 1), 1 - p.momentum);
  store(p.saved_mean, channel, result.mean);
  store(p.saved_inverse, channel, result.inverse_deviation);
  return result;
}

INLINE Coefficients differentiate(const Normalisation &p, int channel, double size, double plain, double weighted) {
  double inverse = p.saved_inverse.at ? load(p.saved_inverse, channel) : p.coefficients[channel].inverse_deviation;
  double factor = load(p.scale, channel) * inverse;
  blend(p.scale_gradient, channel, p.parameter_alpha * weighted * inverse, p.parameter_beta);
  blend(p.bias_gradient, channel, p.parameter_alpha * plain, p.parameter_beta);
  return {mean_for_gradient(p, channel), inverse, factor, -factor * inverse * inverse * weighted / size,
          -factor * plain / size};
}

KERNEL(finish_channels, Normalisation) {
  TAKE_INDEX;
  double size = (double)p.batch * p.points, plain = 0, weighted = 0;
#pragma unroll 1
  for (int64_t part = (int64_t)index * p.parts; p.phase != INFER && part < (index + 1LL) * p.parts; part++)
    plain += p.sums[2 * part], weighted += p.sums[2 * part + 1];
  p.coefficients[index] = p.phase == MEASURE ? measure(p, index, size, plain, weighted)
                          : p.phase == INFER
                              ? to_normalise(p, index, load(p.running_mean, index), load(p.running_variance, index))
                              : differentiate(p, index, size, plain, weighted);
}

KERNEL(apply_to_channels, Normalisation) {
  TAKE_INDEX;
  const unsigned inner = p.has_channels_last ? 1 : p.points, channel = index / inner % p.channels;
  const unsigned element = index / inner / p.channels * inner + index % inner;
  const Coefficients &c = p.coefficients[channel];
  double value = c.of_x * (element_of(p.x, p.points, channel, element) - c.mean) + c.constant;
  if (p.phase == DIFFERENTIATE) value += c.of_dy * element_of(p.dy, p.points, channel, element);
  blend(p.result.array, offset_in(p.result, p.points, channel, element), p.alpha * value, p.beta);
}
