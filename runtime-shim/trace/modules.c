/* Each image that is loaded becomes module_NNNN.ptx, and the shim's messages about it module_NNNN.log. */
#include "store/image.h"
#include "trace/trace.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct Saved {
  struct Saved *next;
  int number;
  char key[DIGEST_SIZE];
} Saved;

static Lock lock = LOCK_INITIALIZER;
static Saved *saved;

static void append(int number, const char *extension, const void *bytes, size_t size) {
  char name[64];
  snprintf(name, sizeof name, "module_%04d.%s", number, extension);
  trace_append(name, bytes, size);
}

/* The system's own decompressors serve, where it has them. */
static AnyFunction decompressor(const char *library_name, const char *function) {
  void *library = shared_library_open(library_name);
  return library ? shared_library_function(library, function) : NULL;
}

static bool unpack(const Image *image, char *text) {
  if (image->compression == COMPRESSION_LZ4) {
    typedef int (*Lz4)(const char *, char *, int, int);
    Lz4 lz4 = (Lz4)decompressor(LZ4_LIBRARY, "LZ4_decompress_safe");
    return lz4 && lz4(image->ptx, text, (int)image->ptx_size, (int)image->unpacked_size) == (int)image->unpacked_size;
  }
  typedef size_t (*Zstd)(void *, size_t, const void *, size_t);
  Zstd zstd = (Zstd)decompressor(ZSTD_LIBRARY, "ZSTD_decompress");
  return zstd && zstd(text, image->unpacked_size, image->ptx, image->ptx_size) == image->unpacked_size;
}

static void save_ptx(int number, const Image *image) {
  if (image->compression == COMPRESSION_NONE) {
    append(number, "ptx", image->ptx, image->ptx_size);
    return;
  }
  char *text = image->unpacked_size < INT_MAX ? calloc(image->unpacked_size + 1, 1) : NULL;
  if (text && unpack(image, text)) {
    append(number, "ptx", text, strlen(text));
  } else {
    append(number, "fatbin", image->bytes, image->size);
    trace_line("module_%04d: not unpacked; get its PTX with: zluda_precompile module_%04d.fatbin --extract .", number,
               number);
  }
  free(text);
}

/* The parts of a link all have its key. */
static bool save_part(const Image *part, void *key) {
  Saved *module = malloc(sizeof *module);
  if (!module) return false;
  memcpy(module->key, key, DIGEST_SIZE);
  lock_acquire(&lock);
  module->number = saved ? saved->number + 1 : 1;
  module->next = saved;
  saved = module;
  lock_release(&lock);
  trace_line("module_%04d: %s%s", module->number, part->ptx ? "PTX with key " : "no PTX", module->key);
  if (part->ptx) save_ptx(module->number, part);
  return true;
}

void module_save(const void *data, size_t size) {
  Image image = data ? image_identify(data, size) : (Image){0};
  if (image.kind == IMAGE_INVALID) return;
  if (image.key[0])
    image_each_part(&image, save_part, image.key);
  else
    save_part(&image, image.key);
}

void module_save_file(const char *path) {
  Buffer contents = {0};
  if (path && file_read(path, &contents) == FILE_OK) module_save(contents.bytes, contents.size);
  free(contents.bytes);
}

void module_note_message(const char *key, const char *line) {
  lock_acquire(&lock);
  const Saved *module = key[0] ? saved : NULL;
  while (module && strcmp(module->key, key) != 0) module = module->next;
  if (module) {
    append(module->number, "log", line, strlen(line));
    append(module->number, "log", "\n", 1);
  }
  lock_release(&lock);
}
