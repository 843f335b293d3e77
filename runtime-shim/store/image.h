/* What a program hands to the driver as code, and its key in a store (docs/store-format.md, "Keys"). */
#pragma once

#include "store/sha256.h"

typedef enum { IMAGE_INVALID, IMAGE_PTX, IMAGE_FATBIN, IMAGE_FATBIN_WITHOUT_PTX, IMAGE_CUBIN } ImageKind;
typedef enum { COMPRESSION_NONE, COMPRESSION_LZ4, COMPRESSION_ZSTD } Compression;

/* Points into the program's own bytes. */
typedef struct {
  ImageKind kind;
  /* The image without its wrapper. A cubin's size is not worked out, and is zero. */
  const char *bytes;
  size_t size;
  /* The chosen PTX as it is stored, and its key; the key is empty if there is none. */
  const char *ptx;
  size_t ptx_size, unpacked_size;
  Compression compression;
  char key[DIGEST_SIZE];
  /* For the result of nvcc's device link: the null-terminated list of fatbins that were linked. */
  const void *const *linked_parts;
} Image;

/* The driver API gives no size with an image in memory. */
#define IMAGE_SIZE_UNKNOWN SIZE_MAX

Image image_identify(const void *data, size_t size);
