#include "store/image.h"

#include <string.h>

#define WRAPPER_MAGIC "\xb1\x43\x62\x46"
#define FATBIN_MAGIC "\x50\xed\x55\xba"
#define ELF_MAGIC "\177ELF"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* Keys do not follow ZLUDA_OVERRIDE_COMPUTE_CAPABILITY. */
#define KEY_ARCHITECTURE 86
#define ENTRY_PTX 1
#define WRAPPER_OF_LINK 2
enum { FLAG_LZ4 = 0x2000, FLAG_ZSTD = 0x8000, FLAG_SCRAMBLED = 0x10000, FLAGS_SPECIFIC = 0x300000 };

typedef struct {
  uint32_t magic, version;
  const char *fatbin;
  const void *const *parts;
} Wrapper;

typedef struct {
  uint32_t magic;
  uint16_t version, header_size;
  uint64_t entries_size;
} FatbinHeader;

typedef struct {
  uint16_t kind, version;
  uint32_t header_size;
  uint64_t payload_size;
  uint32_t compressed_size, options, ptx_version, architecture, name, name_size;
  uint64_t flags, scrambling, unpacked_size;
} EntryHeader;

/* No prefix holds a NUL, so this never reads past the end of a short string. */
static bool starts_with(const char *bytes, size_t size, const char *prefix) {
  return size >= strlen(prefix) && strncmp(bytes, prefix, strlen(prefix)) == 0;
}

static size_t text_length(const char *text, size_t limit) {
  return limit == IMAGE_SIZE_UNKNOWN ? strlen(text) : strnlen(text, limit);
}

static void hash_text(const char *text, size_t size, char key[DIGEST_SIZE]) {
  const char *end = text + size;
  if (starts_with(text, size, BYTE_ORDER_MARK)) text += strlen(BYTE_ORDER_MARK);
  Sha256 hash;
  sha256_start(&hash);
  for (const char *cr; (cr = memchr(text, '\r', (size_t)(end - text))); text = cr + 1) {
    bool ends_line = cr + 1 < end && cr[1] == '\n';
    sha256_add(&hash, text, (size_t)(cr - text) + !ends_line);
  }
  sha256_add(&hash, text, (size_t)(end - text));
  sha256_finish(&hash, key);
}

/* Lower is better. */
static uint64_t rank(const EntryHeader *entry) {
  bool too_new = entry->architecture > KEY_ARCHITECTURE;
  uint64_t distance = too_new ? entry->architecture : KEY_ARCHITECTURE - entry->architecture;
  return distance * 2 + ((entry->flags & FLAGS_SPECIFIC) != 0);
}

static ImageKind use_entry(Image *image, const EntryHeader *entry, const char *payload) {
  image->ptx = payload;
  if (!(entry->flags & (FLAG_LZ4 | FLAG_ZSTD))) {
    image->ptx_size = strnlen(payload, entry->payload_size);
    hash_text(payload, image->ptx_size, image->key);
    return IMAGE_FATBIN;
  }
  if (entry->compressed_size > entry->payload_size) return IMAGE_INVALID;
  image->compression = entry->flags & FLAG_LZ4 ? COMPRESSION_LZ4 : COMPRESSION_ZSTD;
  image->ptx_size = entry->compressed_size;
  image->unpacked_size = entry->unpacked_size;
  sha256_of(payload, image->ptx_size, image->key);
  return IMAGE_FATBIN;
}

/* Headers are copied out, because a fatbin need not be aligned. */
static ImageKind read_fatbin(Image *image, size_t limit) {
  FatbinHeader header;
  if (limit < sizeof header) return IMAGE_INVALID;
  memcpy(&header, image->bytes, sizeof header);
  if (header.header_size != sizeof header || header.entries_size > limit - sizeof header) return IMAGE_INVALID;
  image->size = sizeof header + header.entries_size;

  EntryHeader entry, best = {0};
  const char *payload = NULL;
  for (size_t at = sizeof header; at < image->size; at += entry.header_size + entry.payload_size) {
    size_t left = image->size - at;
    if (left < sizeof entry) return IMAGE_INVALID;
    memcpy(&entry, image->bytes + at, sizeof entry);
    if (entry.header_size < sizeof entry || entry.header_size > left) return IMAGE_INVALID;
    if (entry.payload_size > left - entry.header_size) return IMAGE_INVALID;
    if (entry.kind != ENTRY_PTX || entry.flags & FLAG_SCRAMBLED || (payload && rank(&entry) >= rank(&best))) continue;
    best = entry;
    payload = image->bytes + at + entry.header_size;
  }
  return payload ? use_entry(image, &best, payload) : IMAGE_FATBIN_WITHOUT_PTX;
}

static ImageKind read_text(Image *image, size_t limit) {
  image->ptx = image->bytes;
  image->size = image->ptx_size = text_length(image->bytes, limit);
  const char *end = image->ptx + image->size;
  for (const char *dot = image->ptx; (dot = memchr(dot, '.', (size_t)(end - dot))); dot++) {
    if (!starts_with(dot, (size_t)(end - dot), ".version")) continue;
    hash_text(image->ptx, image->ptx_size, image->key);
    return IMAGE_PTX;
  }
  return IMAGE_INVALID;
}

Image image_identify(const void *data, size_t size) {
  Image image = {.bytes = data};
  /* A wrapper holds addresses, so one that was read from a file means nothing. */
  if (size == IMAGE_SIZE_UNKNOWN && starts_with(data, size, WRAPPER_MAGIC)) {
    Wrapper wrapper;
    memcpy(&wrapper, data, sizeof wrapper);
    if (!wrapper.fatbin) return image;
    image.bytes = wrapper.fatbin;
    image.linked_parts = wrapper.version == WRAPPER_OF_LINK ? wrapper.parts : NULL;
  }
  if (starts_with(image.bytes, size, FATBIN_MAGIC))
    image.kind = read_fatbin(&image, size);
  else if (starts_with(image.bytes, size, ELF_MAGIC))
    image.kind = IMAGE_CUBIN;
  else
    image.kind = read_text(&image, size);
  return image;
}
