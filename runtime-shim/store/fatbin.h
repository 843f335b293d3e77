/* The layout of the containers of device code. Headers are always copied, because a fatbin need not be aligned. */
#pragma once

#include <stdint.h>

#define WRAPPER_MAGIC "\xb1\x43\x62\x46"
#define FATBIN_MAGIC "\x50\xed\x55\xba"
#define BUNDLE_MAGIC "\177ZLINK1\n"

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

/* Our own: the parts of a link follow it, each as a fatbin. */
typedef struct {
  char magic[8];
  uint64_t fatbins_size;
} BundleHeader;
