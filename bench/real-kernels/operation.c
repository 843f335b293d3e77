/* operation OUTPUT KIND TYPE SIZE...: runs one of ggml's operations on seeded data, through whichever of its CUDA and
 * HIP backends this is linked with, and writes the resulting floats. */
#include <ggml-alloc.h>
#include <ggml-cuda.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { HEAD = 128, MAX_SIZES = 5 };

typedef struct ggml_context Context;
typedef struct ggml_tensor Tensor;

static enum ggml_type type_named(const char *name) {
  for (int type = 0; type < GGML_TYPE_COUNT; type++) {
    if (ggml_type_name(type) && strcmp(ggml_type_name(type), name) == 0) return type;
  }
  abort();
}

static Tensor *floats(Context *context, int64_t x, int64_t y, int64_t z) {
  return ggml_new_tensor_3d(context, GGML_TYPE_F32, x, y, z);
}

static Tensor *product(Context *context, enum ggml_type type, int64_t depth, int64_t rows, int64_t columns) {
  Tensor *weights = ggml_new_tensor_2d(context, type, depth, rows);
  return ggml_mul_mat(context, weights, floats(context, depth, columns, 1));
}

static Tensor *attention(Context *context, enum ggml_type type, const int64_t sizes[MAX_SIZES]) {
  int64_t queries = sizes[0], keys = sizes[1], heads = sizes[2], key_heads = sizes[3], width = sizes[4];
  Tensor *q = floats(context, width, queries, heads);
  Tensor *k = ggml_new_tensor_3d(context, type, width, keys, key_heads);
  Tensor *v = ggml_new_tensor_3d(context, type, width, keys, key_heads);
  Tensor *mask = ggml_new_tensor_2d(context, GGML_TYPE_F16, keys, queries);
  Tensor *result = ggml_flash_attn_ext(context, q, k, v, mask, 1 / sqrtf((float)width), 0, 0);
  ggml_flash_attn_ext_set_prec(result, GGML_PREC_F32);
  return result;
}

static Tensor *build(Context *context, const char *kind, enum ggml_type type, const int64_t sizes[MAX_SIZES]) {
  if (strcmp(kind, "product") == 0) return product(context, type, sizes[0], sizes[1], sizes[2]);
  if (strcmp(kind, "attention") == 0) return attention(context, type, sizes);
  Tensor *input = floats(context, sizes[0], sizes[1], sizes[2]);
  if (strcmp(kind, "norm") == 0) {
    Tensor *scales = floats(context, sizes[0], 1, 1);
    return ggml_mul(context, ggml_rms_norm(context, input, 1e-5F), scales);
  }
  if (strcmp(kind, "rope") == 0)
    return ggml_rope(context, input, ggml_new_tensor_1d(context, GGML_TYPE_I32, sizes[2]), (int)sizes[0], 0);
  return ggml_soft_max_ext(context, input, floats(context, sizes[0], sizes[1], 1), 1 / sqrtf(HEAD), 0);
}

/* Positions count up, and all else lies between -1 and 1. */
static void fill(Tensor *tensor) {
  int64_t count = ggml_nelements(tensor);
  float *values = malloc(count * sizeof *values);
  int32_t *words = malloc(count * sizeof *words);
  /* The smallest quantisations need to know how much each column matters. */
  float *importance = ggml_quantize_requires_imatrix(tensor->type) ? malloc(tensor->ne[0] * sizeof *importance) : NULL;
  for (int64_t i = 0; importance && i < tensor->ne[0]; i++) importance[i] = 1;
  for (int64_t i = 0; i < count; i++) {
    values[i] = (float)(2 * drand48() - 1);
    words[i] = (int32_t)i;
  }
  if (tensor->type != GGML_TYPE_I32)
    ggml_quantize_chunk(tensor->type, values, words, 0, ggml_nrows(tensor), tensor->ne[0], importance);
  ggml_backend_tensor_set(tensor, words, 0, ggml_nbytes(tensor));
  free(importance);
  free(values);
  free(words);
}

int main(int count, char **words) {
  int64_t sizes[MAX_SIZES] = {1, 1, 1, 1, HEAD};
  for (int i = 4; i < count && i < 4 + MAX_SIZES; i++) sizes[i - 4] = strtoll(words[i], NULL, 10);
  ggml_backend_t backend = ggml_backend_cuda_init(0);
  Context *context = ggml_init((struct ggml_init_params){.mem_size = 1 << 22, .no_alloc = true});
  Tensor *result = build(context, words[2], type_named(words[3]), sizes);
  struct ggml_cgraph *graph = ggml_new_graph(context);
  ggml_build_forward_expand(graph, result);
  if (!backend || !ggml_backend_alloc_ctx_tensors(context, backend)) return 1;

  srand48(1);
  for (Tensor *each = ggml_get_first_tensor(context); each; each = ggml_get_next_tensor(context, each)) {
    if (each->op == GGML_OP_NONE) fill(each);
  }
  if (ggml_backend_graph_compute(backend, graph) != GGML_STATUS_SUCCESS) return 1;
  void *bytes = malloc(ggml_nbytes(result));
  ggml_backend_tensor_get(result, bytes, 0, ggml_nbytes(result));
  FILE *output = fopen(words[1], "wb");
  bool is_written = output && fwrite(bytes, ggml_nbytes(result), 1, output) == 1 && fclose(output) == 0;
  free(bytes);
  return !is_written;
}
