/* What differs between chips, beyond which instructions they have: LLVM's disassembler knows that. */
#pragma once

#include "support/support.h"

/* Where s_waitcnt keeps a counter in its immediate. */
typedef struct {
  uint8_t shift, bits;
} Field;

/* How an instruction names the caches that it bypasses or invalidates. */
typedef enum {
  GLC_BYPASSES_ALL,
  GLC_AND_DLC,  /* RDNA 1 and 2: glc is for the compute unit's cache, and dlc for the shader array's. */
  SC1_BYPASSES, /* CDNA 3 */
  BY_SCOPE,     /* RDNA 4 */
} CachePolicy;

typedef enum {
  NO_AGPRS,
  OWN_FILE,     /* CDNA 1: a wave has as many AGPRs as VGPRs. */
  UNIFIED_FILE, /* AGPRs follow the VGPRs in one file, and a tuple starts at an even register. */
} AgprFile;

/* How a buffer resource numbers the format of its elements. */
typedef enum { GFX9_FORMATS, GFX10_FORMATS, GFX11_FORMATS } BufferFormats;

typedef struct {
  const char *llvm_features;
  bool gfx9; /* Vega or CDNA, whose waves have 64 lanes. The rest is RDNA, with waves of 32. */
  Field vmcnt_low, vmcnt_high, lgkmcnt;
  unsigned block_lds, lds_granule; /* The most that a block can have, and the unit in which it takes LDS. */
  unsigned realtime_khz;
  CachePolicy cache_policy;
  BufferFormats buffer_formats;
  bool array_cache;         /* Behind the compute units' caches, each shader array has one. */
  bool packed_thread_ids;   /* x, y and z arrive together in v0. */
  bool architected_scratch; /* Hardware finds a wave's scratch; else the kernel sets it up from its launch registers. */
  bool ids_in_trap_temporaries; /* Block and wave ids arrive in ttmp7 to ttmp9. */
  bool legacy_float_modes;      /* The mode register has IEEE and DX10_CLAMP. */
  bool replicated_matrices;     /* Lanes 0 to 15 and 16 to 31 each hold all of WMMA's A and B. */
  bool atomic_add_flushes;      /* Outside LDS, a float atomic add flushes denormal inputs. */
  bool remote_atomics;          /* All atomics reach host memory, short of system scope. */
  bool wide_cycle_counter;
  bool register_ecc; /* The chip has sramecc, with which a load cannot write half of a register. */
  AgprFile agprs;
  bool dots_flush_halves;
  bool has_dies; /* The chip has several dies, which the XCC_ID register tells apart. */
} Generation;

typedef struct {
  const char *name;
  const char *features; /* As HIP appends them to the name. */
  uint8_t elf_machine;  /* EF_AMDGPU_MACH */
  uint16_t vgprs_per_simd;
  const Generation *generation;
} Target;

enum {
  MAX_MULTIPROCESSORS = 512,
  SIMDS_PER_MULTIPROCESSOR = 4,
  THREADS_PER_MULTIPROCESSOR = 2048,
  MAX_BLOCK_THREADS = 1024,
  SHADER_KHZ = 2000000,
};

enum { MAX_DEVICES = 16 };
#define DEVICE_MEMORY (UINT64_C(16) << 30)

/* Of each device. Programs size their grids by it, so it is small unless ZLUDA_SIMULATE_MULTIPROCESSORS says more. */
unsigned multiprocessor_count(void);

const Target *target_named(const char *name);
const Target *target_of_elf_machine(unsigned machine);

INLINE unsigned wave_size(const Generation *generation) { return generation->gfx9 ? 64 : 32; }
