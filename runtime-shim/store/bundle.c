#include "store/bundle.h"
#include "store/fatbin.h"

#include <stdlib.h>
#include <string.h>

#define PAYLOAD_ALIGN 8

/* Only the chosen entry is kept: machine code for a dozen NVIDIA GPUs is most of a fatbin. */
static bool add_part(const Image *part, void *data) {
  Buffer *bundle = data;
  bool is_packed = part->compression != COMPRESSION_NONE;
  EntryHeader entry = {
      .kind = ENTRY_PTX,
      .header_size = sizeof entry,
      .payload_size = (part->ptx_size / PAYLOAD_ALIGN + 1) * PAYLOAD_ALIGN,
      .compressed_size = is_packed ? (uint32_t)part->ptx_size : 0,
      .unpacked_size = part->unpacked_size,
  };
  if (is_packed) entry.flags = part->compression == COMPRESSION_LZ4 ? FLAG_LZ4 : FLAG_ZSTD;
  FatbinHeader fatbin = {.version = 1, .header_size = sizeof fatbin, .entries_size = sizeof entry + entry.payload_size};
  memcpy(&fatbin.magic, FATBIN_MAGIC, sizeof fatbin.magic);

  size_t start = bundle->size ? bundle->size : sizeof(BundleHeader);
  size_t end = start + sizeof fatbin + fatbin.entries_size;
  char *bytes = realloc(bundle->bytes, end + 1);
  if (!bytes) return false;
  *bundle = (Buffer){bytes, end};
  BundleHeader header = {.fatbins_size = end - sizeof header};
  memcpy(header.magic, BUNDLE_MAGIC, sizeof header.magic);
  memcpy(bytes, &header, sizeof header);
  memcpy(bytes + start, &fatbin, sizeof fatbin);
  memcpy(bytes + start + sizeof fatbin, &entry, sizeof entry);
  char *payload = bytes + end - entry.payload_size;
  memcpy(payload, part->ptx, part->ptx_size);
  memset(payload + part->ptx_size, 0, entry.payload_size - part->ptx_size + 1);
  return true;
}

bool bundle_add(Buffer *bundle, const Image *image) { return image_each_part(image, add_part, bundle); }

static const char *find_magic(const char *at, const char *end) {
  size_t length = strlen(FATBIN_MAGIC);
  for (; (at = memchr(at, FATBIN_MAGIC[0], (size_t)(end - at))) && (size_t)(end - at) >= length; at++) {
    if (memcmp(at, FATBIN_MAGIC, length) == 0) return at;
  }
  return NULL;
}

bool bundle_add_embedded(Buffer *bundle, const char *bytes, size_t size) {
  const char *end = bytes + size;
  for (const char *at = bytes; (at = find_magic(at, end));) {
    Image image = image_identify(at, (size_t)(end - at));
    if (!bundle_add(bundle, &image)) return false;
    at += image.kind == IMAGE_INVALID ? 1 : image.size;
  }
  return true;
}

Buffer bundle_fatbins(Buffer bundle) {
  return (Buffer){bundle.bytes + sizeof(BundleHeader), bundle.size - sizeof(BundleHeader)};
}
