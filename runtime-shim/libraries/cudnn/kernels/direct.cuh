// A convolution or one of its gradients, straight from the definition: a thread for each element of the result.
#include "libraries/cudnn/kernels/numbers.cuh"

struct Place {
  int outer, channel, space[3];
};

INLINE int64_t offset_of(const Strided &t, const Place &place) {
  return place.outer * t.strides[BATCH] + place.channel * t.strides[CHANNELS] + place.space[0] * t.strides[SPACE] +
         place.space[1] * t.strides[SPACE + 1] + place.space[2] * t.strides[SPACE + 2];
}

// `outer` takes whatever is left of the index.
INLINE Place place_in(const Strided &t, unsigned index, int channels) {
  Place place;
#pragma unroll
  for (int axis = 2; axis >= 0; index /= t.sizes[SPACE + axis--]) place.space[axis] = index % t.sizes[SPACE + axis];
  place.channel = index % channels;
  place.outer = index / channels;
  return place;
}

// Finds the coordinates of the tensor that the others decide. False if they fall into padding or between steps.
template <Role result> INLINE bool complete(const Direct &p, Place &x, const Place &w, Place &y) {
  bool is_inside = true;
#pragma unroll
  for (int axis = 0; axis < 3; axis++) {
    int shift = w.space[axis] * p.dilations[axis] - p.pads[axis];
    if (result == X) y.space[axis] = (x.space[axis] - shift) / p.steps[axis];
    int source = y.space[axis] * p.steps[axis] + shift;
    if (result != X) x.space[axis] = source;
    is_inside &= source == x.space[axis] && (unsigned)source < (unsigned)p.x.sizes[SPACE + axis] &&
                 (unsigned)y.space[axis] < (unsigned)p.y.sizes[SPACE + axis];
  }
  return is_inside;
}

template <Role result> INLINE void convolve_into(const Direct &p, const Strided &out, unsigned index) {
  const int depth = p.w.sizes[CHANNELS], filters = p.w.sizes[BATCH] / p.groups;
  const Strided &walked = result == W ? p.y : p.w;
  const int outers = result == Y ? depth : result == X ? filters : p.y.sizes[BATCH];
  const unsigned terms = outers * walked.sizes[SPACE] * walked.sizes[SPACE + 1] * walked.sizes[SPACE + 2];
  const Place own = place_in(out, index, out.sizes[CHANNELS]);
  double sum = 0;
#pragma unroll 1
  for (unsigned term = 0; term < terms; term++) {
    const Place other = place_in(walked, term, 1);
    Place x = own, w = result == W ? own : other, y = result == W ? other : own;
    if (result == Y) w.outer = own.channel, w.channel = other.outer;
    if (result == X) w.outer = own.channel / depth * filters + other.outer, w.channel = own.channel % depth;
    x.outer = y.outer, x.channel = w.outer / filters * depth + w.channel, y.channel = w.outer;
    if (!complete<result>(p, x, w, y)) continue;
    sum += (result == X ? 1 : load(p.x.array, offset_of(p.x, x))) * (result == W ? 1 : load(p.w.array, offset_of(p.w, w))) *
           (result == Y ? 1 : load(p.y.array, offset_of(p.y, y)));
  }
  blend(out.array, offset_of(out, own), p.alpha * sum, p.beta);
}

KERNEL(convolve, Direct) {
  TAKE_INDEX;
  if (p.result == X) convolve_into<X>(p, p.x, index);
  if (p.result == W) convolve_into<W>(p, p.w, index);
  if (p.result == Y) convolve_into<Y>(p, p.y, index);
}
