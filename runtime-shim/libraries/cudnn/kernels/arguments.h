/* The one argument of each of our own kernels, which do what MIOpen lacks. Both C and CUDA C++ include this. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define MAX_RANK 8
#define BLOCK_THREADS 256

/* A tensor's dimensions are the batch, the channels, and then the spatial ones. */
enum { BATCH, CHANNELS, SPACE };

/* The numbers of cudnnDataType_t. */
enum { OF_FLOAT = 0, OF_DOUBLE = 1, OF_HALF = 2, OF_BFLOAT16 = 9 };

/* An array that is null reads as zeros, and writing to it does nothing. */
typedef struct {
  void *at;
  int type;
} Array;

typedef struct {
  Array array;
  int sizes[MAX_RANK];
  int64_t strides[MAX_RANK];
} Strided;

/* Unlike a copy from the host, these can be captured, and the host's memory may go at once. */
typedef struct {
  uint32_t *to;
  uint32_t words[BLOCK_THREADS];
} Words;

typedef enum { FILL, IDENTITY, ADD, SUBTRACT, MULTIPLY, MINIMUM, MAXIMUM, RELU, ELU, SIGMOID, TANH } Operator;

/* y = the operator of a_scale * a and b_scale * b. Every dimension of y counts, and has a size of at least one. */
typedef struct {
  Operator op;
  Strided a, b, y;
  double a_scale, b_scale, lower, upper, slope;
} Pointwise;

/* A convolution's tensors, or their gradients. Any one of them may be the result. */
typedef enum { X, W, Y, ROLE_COUNT } Role;

/* In three spatial dimensions. */
typedef struct {
  Strided x, w, y;
  Role result;
  int pads[3], steps[3], dilations[3], groups;
  double alpha, beta;
} Direct;

/* A tensor whose spatial dimensions have been joined. */
typedef struct {
  Array array;
  int64_t batch_stride, channel_stride, point_stride;
} Planes;

/* For each channel: result = of_dy * dy + of_x * (x - mean) + constant. */
typedef struct {
  double mean, inverse_deviation, of_dy, of_x, constant;
} Coefficients;

typedef enum { INFER, MEASURE, DIFFERENTIATE } Phase;

typedef struct {
  Phase phase;
  Planes x, dy, result;
  int batch, channels, points;
  /* A block sums `width` channels, over one of `parts` of their elements, into two numbers for each. */
  int width, parts;
  double *sums;
  Coefficients *coefficients;
  bool has_channels_last;
  Array scale, bias, running_mean, running_variance, saved_mean, saved_inverse, scale_gradient, bias_gradient;
  double alpha, beta, parameter_alpha, parameter_beta, momentum, epsilon;
} Normalisation;

/* The numbers of cudnnRNNDataLayout_t and cudnnRNNMode_t. */
enum { TIME_MAJOR, PACKED, BATCH_MAJOR };
enum { RELU_CELL, TANH_CELL, LSTM_CELL, GRU_CELL };

/* Copies between the program's layout and ours, which is time-major and padded with zeros. */
typedef struct {
  Array theirs, ours;
  const int *lengths, *starts;
  int layout, steps, batch, width;
  bool is_outward, fills;
  double fill;
} Sequences;

/* One step of one layer in one direction. Each array has a row for each sequence, but for the biases. */
typedef struct {
  int cell, step, batch, hidden, width, output_width;
  const int *lengths;
  Array gates, recurrent, input_bias, recurrent_bias, memory, candidate;
  Array h_before, h_after, c_before, c_after, fresh, output;
  Array d_gates, d_recurrent, d_memory, d_fresh, d_output, dh, dc;
} Step;

/* `state` is a seed and a count of draws. A draw's key decides which elements are dropped. */
typedef struct {
  Array values;
  uint64_t *state, *key;
  uint64_t first;
  float probability;
} Dropout;

typedef struct {
  Planes activations, gradients;
  Array costs;
  const int *labels, *label_lengths, *input_lengths;
  int steps, alphabet, most_states;
  bool skips_impossible;
  double *scratch;
} Alignment;

typedef struct {
  Strided x, y;
  Array grid, d_grid;
  double *d_x;
  double alpha, beta;
} Sampling;
