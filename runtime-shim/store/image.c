#include "store/image.h"
#include "store/cubin.h"
#include "store/elf_layout.h"
#include "store/fatbin.h"

#include <stdlib.h>
#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* Keys do not follow ZLUDA_OVERRIDE_COMPUTE_CAPABILITY. */
#define KEY_ARCHITECTURE 86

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

/* Ranks a fatbin's PTX entries for the key; lower is better. */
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

static Image read_part(const char *bytes, size_t limit) {
  Image part = {.bytes = bytes};
  if (starts_with(bytes, limit, FATBIN_MAGIC)) part.kind = read_fatbin(&part, limit);
  return part;
}

static bool visit_part(const Image *part, PartVisitor visit, void *data) {
  return part->kind != IMAGE_INVALID && (!part->ptx || visit(part, data));
}

bool image_each_part(const Image *image, PartVisitor visit, void *data) {
  if (image->kind == IMAGE_DEVICE_LINK) {
    for (const void *const *fatbin = image->linked_parts; *fatbin; fatbin++) {
      Image part = read_part(*fatbin, IMAGE_SIZE_UNKNOWN);
      if (!visit_part(&part, visit, data)) return false;
    }
  } else if (image->kind == IMAGE_BUNDLE) {
    for (size_t at = sizeof(BundleHeader); at < image->size;) {
      Image part = read_part(image->bytes + at, image->size - at);
      if (!visit_part(&part, visit, data)) return false;
      at += part.size;
    }
  } else if (image->kind != IMAGE_INVALID) {
    return visit_part(image, visit, data);
  }
  return true;
}

static const char *past(const char *text, const char *end, const char *mark) {
  while (text < end && !starts_with(text, (size_t)(end - text), mark)) text++;
  return text < end ? text + strlen(mark) : end;
}

static const char *past_string(const char *quote, const char *end) {
  const char *at = quote + 1;
  while (at < end && *at != '"' && *at != '\n') at++;
  return at + (at < end && *at == '"');
}

/* The precompiler has the same rule in fatbin/text.ts. */
static void hash_body(const char *text, size_t size, char key[DIGEST_SIZE]) {
  const char *end = text + size, *first = NULL, *last = NULL;
  if (starts_with(text, size, BYTE_ORDER_MARK)) text += strlen(BYTE_ORDER_MARK);
  for (const char *at = text; at < end;) {
    if (*at == '/' && at + 1 < end && (at[1] == '/' || at[1] == '*')) {
      at = past(at + 2, end, at[1] == '/' ? "\n" : "*/");
    } else if ((unsigned char)*at <= ' ') {
      at++;
    } else {
      if (!first) first = at;
      last = at = *at == '"' ? past_string(at, end) : at + 1;
    }
  }
  if (first && (first != text || last != end)) hash_text(first, (size_t)(last - first), key);
}

void image_body_key(const Image *image, char key[DIGEST_SIZE]) {
  key[0] = 0;
  Image text = *image;
  if (image->kind == IMAGE_BUNDLE)
    text = read_part(image->bytes + sizeof(BundleHeader), image->size - sizeof(BundleHeader));
  else if (image->kind != IMAGE_PTX)
    return;
  if (text.ptx && text.compression == COMPRESSION_NONE && strcmp(text.key, image->key) == 0)
    hash_body(text.ptx, text.ptx_size, key);
}

typedef struct {
  char (*keys)[DIGEST_SIZE];
  size_t count;
} KeyList;

static bool list_key(const Image *part, void *data) {
  KeyList *list = data;
  void *keys = realloc(list->keys, (list->count + 1) * DIGEST_SIZE);
  if (!keys) return false;
  list->keys = keys;
  memcpy(list->keys[list->count++], part->key, DIGEST_SIZE);
  return true;
}

static int compare_keys(const void *a, const void *b) { return strcmp(a, b); }

static void hash_link(KeyList list, char key[DIGEST_SIZE]) {
  qsort(list.keys, list.count, DIGEST_SIZE, compare_keys);
  Sha256 hash;
  sha256_start(&hash);
  sha256_add(&hash, "link\n", strlen("link\n"));
  for (size_t i = 0; i < list.count; i++) {
    sha256_add(&hash, list.keys[i], DIGEST_SIZE - 1);
    sha256_add(&hash, "\n", 1);
  }
  sha256_finish(&hash, key);
}

/* Leaves the key empty if no part has PTX. */
static Image with_link_key(Image image) {
  KeyList list = {0};
  if (!image_each_part(&image, list_key, &list))
    image.kind = IMAGE_INVALID;
  else if (list.count == 1)
    memcpy(image.key, list.keys[0], DIGEST_SIZE);
  else if (list.count > 1)
    hash_link(list, image.key);
  free(list.keys);
  return image;
}

static Image read_bundle(const char *bytes, size_t limit) {
  BundleHeader header;
  if (limit < sizeof header) return (Image){.bytes = bytes};
  memcpy(&header, bytes, sizeof header);
  if (header.fatbins_size > limit - sizeof header) return (Image){.bytes = bytes};
  return with_link_key((Image){.kind = IMAGE_BUNDLE, .bytes = bytes, .size = sizeof header + header.fatbins_size});
}

static Image read_cubin(const char *bytes, size_t limit) {
  Buffer bundle = cubin_bundle(bytes, limit);
  if (!starts_with(bundle.bytes, bundle.size, BUNDLE_MAGIC)) return (Image){.kind = IMAGE_CUBIN, .bytes = bytes};
  Image image = read_bundle(bundle.bytes, bundle.size);
  image.is_assembled = true;
  return image;
}

Image image_identify(const void *data, size_t size) {
  Image image = {.bytes = data};
  /* A wrapper holds addresses, so one that was read from a file means nothing. */
  if (size == IMAGE_SIZE_UNKNOWN && starts_with(data, size, WRAPPER_MAGIC)) {
    Wrapper wrapper;
    memcpy(&wrapper, data, sizeof wrapper);
    if (!wrapper.fatbin) return image;
    image.bytes = wrapper.fatbin;
    if (wrapper.version == WRAPPER_OF_LINK && wrapper.parts) {
      Image link = with_link_key((Image){
          .kind = IMAGE_DEVICE_LINK, .is_assembled = true, .bytes = image.bytes, .linked_parts = wrapper.parts});
      if (link.kind == IMAGE_INVALID || link.key[0]) return link;
    }
  }
  if (starts_with(image.bytes, size, BUNDLE_MAGIC)) return read_bundle(image.bytes, size);
  if (starts_with(image.bytes, size, ELF_MAGIC)) return read_cubin(image.bytes, size);
  image.is_assembled = starts_with(image.bytes, size, FATBIN_MAGIC);
  image.kind = image.is_assembled ? read_fatbin(&image, size) : read_text(&image, size);
  return image;
}
