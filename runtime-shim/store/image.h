/* What a program hands to the driver as code, and its key in a store (docs/store-format.md, "Keys"). */
#pragma once

#include "store/sha256.h"

typedef enum {
  IMAGE_INVALID,
  IMAGE_PTX,
  IMAGE_FATBIN,
  IMAGE_FATBIN_WITHOUT_PTX,
  IMAGE_CUBIN,
  IMAGE_DEVICE_LINK,
  IMAGE_BUNDLE
} ImageKind;
typedef enum { COMPRESSION_NONE, COMPRESSION_LZ4, COMPRESSION_ZSTD } Compression;

/* Points into the program's own bytes. */
typedef struct {
  /* A cubin that carries its PTX counts as the bundle in it. */
  ImageKind kind;
  /* Whether NVIDIA's assembler has checked its PTX. A driver must check any other PTX in full. */
  bool is_assembled;
  /* The image without its wrapper. The size of a cubin or a device link is not worked out, and is zero. */
  const char *bytes;
  size_t size;
  /* The chosen PTX as it is stored, and the key, which is empty without any. A link has its PTX in its parts. */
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

/* The key of a PTX text without the comments and blanks at its ends. Empty if that is its own key, or if the image is
   neither text nor the link of just one. */
void image_body_key(const Image *image, char key[DIGEST_SIZE]);

/* Visits each part of a link that has PTX, or else the image itself if it has any. Stops and returns false as soon as a
   visit does. */
typedef bool (*PartVisitor)(const Image *part, void *data);
bool image_each_part(const Image *image, PartVisitor visit, void *data);
