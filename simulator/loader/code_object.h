/* A loaded AMDHSA code object, as LLVM's "User Guide for AMDGPU Backend" describes it. */
#pragma once

#include "decode/program.h"

typedef struct {
  uint32_t lds_size, scratch_size, kernarg_size, reserved0;
  int64_t entry_offset;
  uint8_t reserved1[20];
  uint32_t resources3, resources1, resources2;
  uint16_t properties, kernarg_preload;
  uint32_t reserved2;
} Descriptor;

typedef struct {
  char *kind;
  uint32_t offset, size;
} Argument;

typedef struct CodeObject CodeObject;

typedef struct {
  CodeObject *object;
  char *name, *symbol;
  Argument *arguments;
  size_t argument_count;
  uint32_t kernarg_size, lds_size, scratch_size, vgprs, sgprs, max_threads, required_block[3];
  Descriptor descriptor;
  uint64_t descriptor_address, entry;
  Program *program;
} Kernel;

typedef struct {
  char *name;
  uint64_t address, size;
  bool is_variable;
} Symbol;

struct CodeObject {
  const Target *target;
  uint64_t address, size;
  uint8_t *bytes;
  Region *segments;
  Symbol *symbols;
  Kernel *kernels;
  size_t segment_count, symbol_count, kernel_count;
};

/* Returns null, having said why, if the image is damaged. An image for another target is fatal. */
CodeObject *code_object_load(const void *image, const Target *target, uint32_t access_mask);
void code_object_unload(CodeObject *object);
const Symbol *code_object_symbol(const CodeObject *object, const char *name);

/* Adds the kernels that a MessagePack metadata note lists. */
bool read_metadata(CodeObject *object, const uint8_t *note, size_t size);

INLINE bool is_hidden(const Argument *argument) { return after(argument->kind, "hidden_"); }
