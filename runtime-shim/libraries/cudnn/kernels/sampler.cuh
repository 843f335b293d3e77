// Bilinear sampling of images at a grid's points, where -1 and 1 are the centres of the outermost pixels. A thread takes
// one point, in every channel.
#include "libraries/cudnn/kernels/numbers.cuh"

// The two pixels along one axis between which a point falls.
struct Between {
  int size, first;
  double scale, fraction;

  __device__ Between(double coordinate, int pixels) : size(pixels), scale((pixels - 1) / 2.0) {
    double place = (coordinate + 1) * scale;
    first = place > -2 && place < size ? __double2int_rd(place) : -2;
    fraction = place - first;
  }
  __device__ bool has(int side) const { return (unsigned)(first + side) < (unsigned)size; }
  __device__ double weight(int side) const { return side ? fraction : 1 - fraction; }
  __device__ double slope(int side) const { return side ? scale : -scale; }
};

// With `d_x`, which is packed and starts as zeros, y is a gradient and is read.
KERNEL(sample, Sampling) {
  TAKE_INDEX;
  const int width = p.y.sizes[SPACE + 1], height = p.y.sizes[SPACE], channels = p.y.sizes[CHANNELS];
  const int64_t image = index / width / height;
  const Between across(load(p.grid, 2LL * index), p.x.sizes[SPACE + 1]), down(load(p.grid, 2LL * index + 1), p.x.sizes[SPACE]);
  double d_across = 0, d_down = 0;
#pragma unroll 1
  for (int channel = 0; channel < channels; channel++) {
    const int64_t at = image * p.y.strides[BATCH] + channel * p.y.strides[CHANNELS] +
                       index / width % height * p.y.strides[SPACE] + index % width * p.y.strides[SPACE + 1];
    double sum = 0, dy = p.d_x ? load(p.y.array, at) : 0;
#pragma unroll 1
    for (int corner = 0; corner < 4; corner++) {
      const int right = corner % 2, low = corner / 2, column = across.first + right, row = down.first + low;
      if (!across.has(right) || !down.has(low)) continue;
      const double weight = across.weight(right) * down.weight(low);
      const double pixel = load(p.x.array, image * p.x.strides[BATCH] + channel * p.x.strides[CHANNELS] +
                                               row * p.x.strides[SPACE] + column * p.x.strides[SPACE + 1]);
      sum += weight * pixel;
      d_across += dy * pixel * across.slope(right) * down.weight(low);
      d_down += dy * pixel * across.weight(right) * down.slope(low);
      if (p.d_x) atomicAdd(p.d_x + ((image * channels + channel) * down.size + row) * across.size + column, weight * dy);
    }
    if (!p.d_x) blend(p.y.array, at, p.alpha * sum, p.beta);
  }
  blend(p.d_grid, 2LL * index, p.alpha * d_across, p.beta);
  blend(p.d_grid, 2LL * index + 1, p.alpha * d_down, p.beta);
}
