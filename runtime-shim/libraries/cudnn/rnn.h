/* Recurrent networks: rocBLAS's products with our kernels between them, as MIOpen's own are built. MIOpen's would need
   the weights in another order, and lack projections and double precision. */
#pragma once

#include "libraries/cudnn/launch.h"

typedef struct cudnnDropoutStruct {
  float probability;
  uint64_t *state;
} DropoutSettings;

typedef struct cudnnRNNStruct {
  int type, cell, gates, bias_mode, layers, directions;
  /* A state's `width` is less than `hidden` if it is projected. */
  int input, hidden, width;
  DropoutSettings dropout;
} RNN;

typedef struct cudnnRNNDataStruct {
  int type, layout, steps, batch, width;
  bool fills;
  double fill;
  /* Each sequence's length, and then the packed row at which each step starts. */
  int *lengths;
} RNNData;

/* A pass is one layer in one direction. */
static inline int input_width(const RNN *r, int pass) {
  return pass < r->directions ? r->input : r->directions * r->width;
}
static inline bool is_projected(const RNN *r) { return r->width != r->hidden; }

/* Each is null if the network has none. Those of a pass's gates lie one after another, in rows. */
typedef struct {
  Array input, recurrent, projection, input_bias, recurrent_bias;
} Weights;

Weights weights_of(const RNN *rnn, const void *space, int pass);
size_t weights_size(const RNN *rnn);

static inline Array advanced(Array array, int64_t elements) {
  if (array.at) array.at = (char *)array.at + elements * (int64_t)element_size(array.type);
  return array;
}
