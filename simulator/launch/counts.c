#include "launch/counts.h"

#include "decode/disassembler.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static const char *file_name(void) { return getenv("ZLUDA_SIMULATE_COUNTS"); }

bool counts_are_wanted(void) { return file_name() && *file_name(); }

static void write_heading(FILE *file, const Launch *launch, unsigned round_trips) {
  const Kernel *kernel = launch->kernel;
  unsigned threads = launch->block[0] * launch->block[1] * launch->block[2];
  unsigned lanes = wave_size(kernel->object->target->generation), waves = (threads + lanes - 1) / lanes;
  (void)fprintf(file, "# %s waves=%" PRIu64 " resident-waves=%u vgprs=%u scratch=%u lds=%u round-trips=%u\n",
                kernel->name, (uint64_t)launch->grid[0] * launch->grid[1] * launch->grid[2] * waves,
                resident_blocks(kernel, threads, launch->dynamic_lds) * waves, kernel->vgprs, kernel->scratch_size,
                kernel->lds_size + launch->dynamic_lds, round_trips);
}

static void write_basic_block(FILE *file, const Program *program, uint64_t address, BasicBlock *basic_block) {
  uint64_t runs = atomic_exchange(&basic_block->runs, 0);
  while (runs && address < basic_block->end) {
    char text[MAX_TEXT];
    size_t size = program_text_at(program, address, text);
    (void)fprintf(file, "%" PRIu64 " %" PRIx64 " %s\n", runs, address - program->load_bias, text);
    address += size;
  }
}

void counts_write(const Launch *launch, unsigned round_trips) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  pthread_mutex_lock(&lock);
  FILE *file = fopen(file_name(), "a");
  if (!file) fatal("cannot write %s: %s", file_name(), strerror(errno));
  write_heading(file, launch, round_trips);
  const Program *program = launch->kernel->program;
  for (uint64_t word = 0; word <= program->size / 4; word++) {
    BasicBlock *basic_block = program->basic_blocks[word];
    if (basic_block) write_basic_block(file, program, program->address + 4 * word, basic_block);
  }
  if (fclose(file) != 0) fatal("cannot write %s: %s", file_name(), strerror(errno));
  pthread_mutex_unlock(&lock);
}
