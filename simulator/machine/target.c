#include "machine/target.h"

#include "support/host.h"

#include <stdlib.h>

#define GFX9                                                                                                           \
  .llvm_features = "", .gfx9 = true, .vmcnt_low = {0, 4}, .vmcnt_high = {14, 2}, .lgkmcnt = {8, 4},                    \
  .legacy_float_modes = true
#define BEFORE_CDNA4 GFX9, .block_lds = 64 << 10, .lds_granule = 512
#define SINCE_CDNA2 .register_ecc = true, .packed_thread_ids = true, .agprs = UNIFIED_FILE, .dots_flush_halves = true
#define SINCE_CDNA3                                                                                                    \
  SINCE_CDNA2, .realtime_khz = 100000, .architected_scratch = true, .remote_atomics = true, .has_dies = true,          \
      .cache_policy = SC1_BYPASSES
#define RDNA .block_lds = 64 << 10, .lds_granule = 1024, .realtime_khz = 100000

static const Generation VEGA10 = {BEFORE_CDNA4, .realtime_khz = 27000};
static const Generation RENOIR = {BEFORE_CDNA4, .realtime_khz = 100000};
static const Generation VEGA20 = {BEFORE_CDNA4, .realtime_khz = 25000, .register_ecc = true};
static const Generation CDNA1 = {BEFORE_CDNA4, .realtime_khz = 25000, .register_ecc = true, .agprs = OWN_FILE,
                                 .atomic_add_flushes = true};
static const Generation CDNA2 = {BEFORE_CDNA4, SINCE_CDNA2, .realtime_khz = 25000, .atomic_add_flushes = true};
static const Generation CDNA3 = {BEFORE_CDNA4, SINCE_CDNA3};
static const Generation CDNA4 = {GFX9, SINCE_CDNA3, .block_lds = 160 << 10, .lds_granule = 1280};

static const Generation GFX10 = {
    RDNA,
    .llvm_features = "",
    .vmcnt_low = {0, 4},
    .vmcnt_high = {14, 2},
    .lgkmcnt = {8, 6},
    .cache_policy = GLC_AND_DLC,
    .buffer_formats = GFX10_FORMATS,
    .array_cache = true,
    .legacy_float_modes = true,
};

static const Generation GFX11 = {
    RDNA,
    .llvm_features = "+real-true16",
    .vmcnt_low = {10, 6},
    .lgkmcnt = {4, 6},
    .buffer_formats = GFX11_FORMATS,
    .array_cache = true,
    .packed_thread_ids = true,
    .architected_scratch = true,
    .legacy_float_modes = true,
    .replicated_matrices = true,
    .atomic_add_flushes = true,
};

static const Generation GFX12 = {
    RDNA,
    .llvm_features = "+real-true16",
    .cache_policy = BY_SCOPE,
    .buffer_formats = GFX11_FORMATS,
    .packed_thread_ids = true,
    .architected_scratch = true,
    .ids_in_trap_temporaries = true,
    .remote_atomics = true,
    .wide_cycle_counter = true,
};

#define WITH_ECC ":sramecc+:xnack-"

static const Target TARGETS[] = {
    {"gfx900", ":xnack-", 0x2c, 256, &VEGA10},  {"gfx906", WITH_ECC, 0x2f, 256, &VEGA20},
    {"gfx908", WITH_ECC, 0x30, 256, &CDNA1},    {"gfx90a", WITH_ECC, 0x3f, 512, &CDNA2},
    {"gfx90c", ":xnack-", 0x32, 256, &RENOIR},  {"gfx942", WITH_ECC, 0x4c, 512, &CDNA3},
    {"gfx950", WITH_ECC, 0x4f, 512, &CDNA4},    {"gfx1010", ":xnack-", 0x33, 1024, &GFX10},
    {"gfx1011", ":xnack-", 0x34, 1024, &GFX10}, {"gfx1012", ":xnack-", 0x35, 1024, &GFX10},
    {"gfx1013", ":xnack-", 0x42, 1024, &GFX10}, {"gfx1030", "", 0x36, 1024, &GFX10},
    {"gfx1031", "", 0x37, 1024, &GFX10},        {"gfx1032", "", 0x38, 1024, &GFX10},
    {"gfx1033", "", 0x39, 1024, &GFX10},        {"gfx1034", "", 0x3e, 1024, &GFX10},
    {"gfx1035", "", 0x3d, 1024, &GFX10},        {"gfx1036", "", 0x45, 1024, &GFX10},
    {"gfx1100", "", 0x41, 1536, &GFX11},        {"gfx1101", "", 0x46, 1536, &GFX11},
    {"gfx1102", "", 0x47, 1024, &GFX11},        {"gfx1103", "", 0x44, 1024, &GFX11},
    {"gfx1150", "", 0x43, 1024, &GFX11},        {"gfx1151", "", 0x4a, 1536, &GFX11},
    {"gfx1152", "", 0x55, 1024, &GFX11},        {"gfx1153", "", 0x58, 1024, &GFX11},
    {"gfx1200", "", 0x48, 1536, &GFX12},        {"gfx1201", "", 0x4e, 1536, &GFX12},
};

unsigned multiprocessor_count(void) {
  const char *setting = getenv("ZLUDA_SIMULATE_MULTIPROCESSORS");
  if (!setting || !*setting) return 8;
  char *end = NULL;
  unsigned long count = strtoul(setting, &end, 10);
  /* The driver's topology has two arrays of equal size. */
  if (*end || count == 0 || count % 2 != 0 || count > MAX_MULTIPROCESSORS)
    fatal("ZLUDA_SIMULATE_MULTIPROCESSORS is \"%s\"; give it an even number up to %d", setting, MAX_MULTIPROCESSORS);
  return (unsigned)count;
}

const Target *target_named(const char *name) { return FIND(TARGETS, name); }

const Target *target_of_elf_machine(unsigned machine) {
  for (size_t i = 0; i < COUNT(TARGETS); i++)
    if (TARGETS[i].elf_machine == machine) return &TARGETS[i];
  return NULL;
}
