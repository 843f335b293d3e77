#include "vector/halves.h"

#include "vector/execute.h"

/* In GFX9's indexing mode, m0's low byte is added to some operands' register numbers. From bit 12 on, m0 has a bit for
 * each source and one for the result, which choose those operands. */
enum { INDEXED_OPERANDS = 12, INDEXED_RESULT = 8 };

static void add_index(const Wave *wave, Operand *operand) {
  if (operand->kind != VGPR) return;
  operand->index += (uint8_t)wave->sgpr[M0];
  if (operand->index + operand->count > wave->vgpr_count)
    fault(wave, "m0 indexes beyond the kernel's %u VGPRs", wave->vgpr_count);
}

static void index_step(const Wave *wave, VectorStep *step) {
  unsigned chosen = wave->sgpr[M0] >> INDEXED_OPERANDS;
  for (unsigned i = 0; i < COUNT(step->sources); i++)
    if (chosen >> i & 1) add_index(wave, &step->sources[i]);
  if (chosen & INDEXED_RESULT) add_index(wave, &step->result);
}

static void execute_halves(Wave *wave, const Instruction *in) {
  const VectorStep *step = &in->vector.first;
  /* The upper half may read the SGPR in which the lower half leaves its mask, so it must see the old value. */
  uint32_t *lower_mask = &wave->sgpr[step->mask_out], before = *lower_mask;
  in->vector.inner(wave, in);
  uint32_t result = *lower_mask;
  *lower_mask = before;
  next_half(wave);
  in->vector.inner(wave, in);
  next_half(wave);
  *lower_mask = result;
  if (step->mask_to_exec) memmove(&wave->sgpr[EXEC], lower_mask, sizeof(WaveMask));
}

static void execute_indexed(Wave *wave, const Instruction *original) {
  if (original->vector.inner != execute_single) fault(wave, "indexing is not simulated for packed arithmetic");
  Instruction in = *original;
  index_step(wave, &in.vector.first);
  execute_halves(wave, &in);
}

static void execute_on_each_half(Wave *wave, const Instruction *in) {
  (wave->mode & INDEXING_MODE ? execute_indexed : execute_halves)(wave, in);
}

static void execute_on_whole_wave(Wave *wave, const Instruction *in) {
  if (wave->mode & INDEXING_MODE) fault(wave, "indexing is not simulated across lanes");
  in->vector.inner(wave, in);
}

static void wrap(Decoder *decoder, Execute *outer) {
  if (!decoder->generation->gfx9) return;
  decoder->out->vector.inner = decoder->out->execute;
  decoder->out->execute = outer;
}

void run_on_each_half(Decoder *decoder) { wrap(decoder, execute_on_each_half); }
void run_on_whole_wave(Decoder *decoder) { wrap(decoder, execute_on_whole_wave); }
