/* Everything around a vector operation: its sources' selection and modifiers, float modes, and its result's. */
#include "vector/execute.h"

#include "vector/operation.h"

#include <fenv.h>

static const Row UNUSED;

INLINE bool uses_double_mode(Type type) { return type == F16 || type == F64 || type == HALF_BITS || type == HALF_PAIR; }

INLINE Format format_of(Type type) { return type == F64 ? DOUBLE : type == F16 ? HALF : SINGLE; }

INLINE bool flushes_source(const Wave *wave, Type type, unsigned op_flags) {
  if (!is_float(type) || type >= BFLOAT_BITS || op_flags & KEEPS_DENORMALS) return false;
  return op_flags & FLUSHES || wave->floats.flush_input[uses_double_mode(type)];
}

INLINE void read_64_bits(const Wave *wave, const Operand *source, bool flush, Row *restrict row) {
  if (source->kind == VGPR) {
    const uint32_t *restrict low = wave->vgpr[source->index], *restrict high = wave->vgpr[source->index + 1];
    EACH_LANE(lane) row->u64[lane] = low[lane] | (uint64_t)high[lane] << 32;
  } else {
    uint64_t value = scalar_value(wave, source);
    EACH_LANE(lane) row->u64[lane] = value;
  }
  if (source->flags & (ABSOLUTE | NEGATE)) {
    uint64_t keep = source->flags & ABSOLUTE ? INT64_MAX : UINT64_MAX, flip = (uint64_t)(source->flags & NEGATE) << 63;
    EACH_LANE(lane) row->u64[lane] = (row->u64[lane] & keep) ^ flip;
  }
  if (flush) EACH_LANE(lane) row->f64[lane] = flush_double(row->f64[lane]);
}

/* Picks the operand's part of the register, and applies its sign modifiers. */
INLINE void select_bits(const Operand *source, const uint32_t *restrict from, uint32_t *restrict to) {
  unsigned flags = source->flags, shift = source->shift;
  uint32_t sign = bits_of(source->type) == 16 ? 0x8000 : 0x80000000, keep = flags & ABSOLUTE ? ~sign : UINT32_MAX;
  if (is_pair(source->type)) {
    unsigned high_shift = flags & HIGH_FROM_LOW ? 0 : 16;
    uint32_t flip = (flags & NEGATE ? 0x8000 : 0) | (flags & NEGATE_HIGH ? sign : 0);
    keep &= keep >> 16 | 0xffff0000;
    EACH_LANE(lane) to[lane] = (((from[lane] >> shift & 0xffff) | from[lane] >> high_shift << 16) & keep) ^ flip;
    return;
  }
  uint32_t field = (uint32_t)low_bits(source->bits), flip = flags & NEGATE ? sign : 0;
  uint32_t extend = flags & SIGN_EXTEND ? field ^ field >> 1 : 0;
  if (bits_of(source->type) == 16) keep &= 0xffff;
  EACH_LANE(lane) to[lane] = ((((from[lane] >> shift & field) ^ extend) - extend) & keep) ^ flip;
  if (source->type == I16) EACH_LANE(lane) to[lane] = (to[lane] ^ 0x8000) - 0x8000;
}

/* `shuffled` stands in for the source's register, if given. */
VECTORISED static void convert_source(const Wave *wave, const Operand *source, const uint32_t *shuffled, bool flush,
                                      Row *restrict row) {
  if (bits_of(source->type) == 64) {
    read_64_bits(wave, source, flush, row);
    return;
  }
  _Alignas(Row) Register uniform, selected;
  const uint32_t *from = shuffled ? shuffled : source->kind == VGPR ? wave->vgpr[source->index] : uniform;
  if (source->kind != VGPR) {
    uint32_t value = (uint32_t)scalar_value(wave, source);
    EACH_LANE(lane) uniform[lane] = value;
  }
  select_bits(source, from, selected);
  if (flush && uses_double_mode(source->type))
    EACH_LANE(lane) selected[lane] = flush_half(selected[lane]);
  else if (flush)
    EACH_LANE(lane) selected[lane] = flush_single(selected[lane]);

  if (source->type == F16)
    EACH_LANE(lane) row->f64[lane] = widen_half(selected[lane]);
  else if (source->type == WIDE)
    EACH_LANE(lane) row->f64[lane] = widen_single(selected[lane]);
  else
    EACH_LANE(lane) row->u32[lane] = selected[lane];
}

INLINE const void *read_source(const Wave *wave, const Operand *source, unsigned op_flags, Row *restrict row) {
  if (source->kind == ABSENT) return &UNUSED;
  bool flush = flushes_source(wave, source->type, op_flags);
  if (!(source->flags & PLAIN) || flush) {
    convert_source(wave, source, NULL, flush, row);
  } else if (source->kind == VGPR) {
    return wave->vgpr[source->index];
  } else {
    uint32_t value = (uint32_t)scalar_value(wave, source);
    EACH_LANE(lane) row->u32[lane] = value;
  }
  return row;
}

static void saturate(Type type, Row *row) {
  bool is_signed = type == I16 || type == I32;
  int64_t highest = (int64_t)low_bits(bits_of(type) - is_signed), lowest = is_signed ? -highest - 1 : 0;
  Row exact = *row;
  EACH_LANE(lane) {
    int64_t value = exact.i64[lane];
    row->u32[lane] = (uint32_t)(value < lowest ? lowest : value > highest ? highest : value);
  }
}

static double with_output_modifiers(const FloatMode *mode, double x, int scale, bool clamp) {
  if (scale) x = x == 0 ? 0 : x * power_of_two(scale);
  if (!clamp || (isnan(x) && !mode->clamp_nan_to_zero)) return x;
  return x > 1 ? 1 : x > 0 ? x : 0;
}

/* Applies the output modifier and clamp. Returns whether the result's denormals must be flushed. */
static bool modify_output(const Wave *wave, const VectorStep *step, bool flush, Row *row) {
  bool ignores_scale = wave->generation->legacy_float_modes && (wave->floats.ieee || !flush);
  int scale = ignores_scale ? 0 : step->scale;
  EACH_LANE(lane) {
    if (step->result.type == F32)
      row->f32[lane] = (float)with_output_modifiers(&wave->floats, row->f32[lane], scale, step->clamp);
    else
      row->f64[lane] = with_output_modifiers(&wave->floats, row->f64[lane], scale, step->clamp);
  }
  return flush || scale;
}

/* Leaves a float result as it will be stored. */
VECTORISED static void finish_float(const Wave *wave, const VectorStep *step, unsigned rounding, Row *restrict row) {
  Type type = step->result.type;
  bool flush = step->op->flags & FLUSHES || wave->floats.flush_output[uses_double_mode(type)];
  if (step->clamp || step->scale) flush = modify_output(wave, step, flush, row);

  _Alignas(Row) Register narrow;
  if (type == F16) {
    bool always = wave->floats.saturate_half || rounding == TOWARD_ZERO;
    bool positive = always || rounding == DOWNWARD, negative = always || rounding == UPWARD;
    EACH_LANE(lane) narrow[lane] = encode_saturating(row->f64[lane], HALF, positive, negative);
    EACH_LANE(lane) row->u32[lane] = narrow[lane];
  } else if (type == WIDE) {
    EACH_LANE(lane) narrow[lane] = bits_of_float((float)row->f64[lane]);
    EACH_LANE(lane) row->u32[lane] = narrow[lane];
  }

  if (!flush) return;
  if (type == F32 || type == WIDE) EACH_LANE(lane) row->u32[lane] = flush_single(row->u32[lane]);
  if (type == F64) EACH_LANE(lane) row->f64[lane] = flush_double(row->f64[lane]);
  if (type == F16 || type == HALF_PAIR) EACH_LANE(lane) row->u32[lane] = flush_halves(row->u32[lane]);
}

INLINE unsigned rounding_of(const Wave *wave, const VectorOp *op) {
  if (op->flags & TRUNCATES) return TOWARD_ZERO;
  if (!is_float(op->types[0]) || op->flags & OWN_ROUNDING) return TO_NEAREST;
  return wave->floats.rounding[uses_double_mode(op->types[0]) || op->flags & ROUNDS_AS_DOUBLE];
}

INLINE LaneMask evaluate(const Wave *wave, const VectorStep *step, const uint32_t *shuffled, Row *restrict result) {
  static const int HOST_ROUNDING[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
  const VectorOp *op = step->op;
  const Operand *sources = step->sources;
  Row rows[3];
  if (shuffled) convert_source(wave, sources, shuffled, flushes_source(wave, sources->type, op->flags), rows);
  const void *a = shuffled ? rows : read_source(wave, &sources[0], op->flags, &rows[0]);
  const void *b = read_source(wave, &sources[1], op->flags, &rows[1]);
  const void *c = read_source(wave, &sources[2], op->flags, &rows[2]);

  Type type = op->types[0];
  unsigned rounding = rounding_of(wave, op);
  Context context = {
      .format = format_of(op->types[1]),
      .mask = op->flags & MASK_IN ? wave->sgpr[step->mask_in + wave->half] : 0,
      .variant = step->variant,
      .to_nearest = rounding == TO_NEAREST,
      .ieee = wave->floats.ieee,
      .saturate = wave->floats.saturate_half,
      .upper_half = wave->half,
  };
  if (step->clamp && op->exact) {
    LaneMask mask = op->exact(result, a, b, c, &context);
    saturate(type, result);
    return mask;
  }

  if (rounding != TO_NEAREST) fesetround(HOST_ROUNDING[rounding]);
  LaneMask mask = op->compute(result, a, b, c, &context);
  bool finished =
      type == F32 && !wave->floats.flush_output[0] && !(op->flags & FLUSHES) && !step->clamp && !step->scale;
  if (is_float(type) && !finished) finish_float(wave, step, rounding, result);
  if (rounding != TO_NEAREST) fesetround(FE_TONEAREST);
  return mask;
}

INLINE void write_lanes(uint32_t *restrict to, const uint32_t *restrict from, LaneMask lanes) {
  if (lanes == ALL_LANES)
    EACH_LANE(lane) to[lane] = from[lane];
  else
    merge_lanes(to, from, lanes);
}

VECTORISED static void write_resized(Register *to, const Operand *result, const Row *restrict row, LaneMask lanes) {
  _Alignas(Row) Register low, high;
  if (result->count == 2) {
    EACH_LANE(lane) {
      low[lane] = (uint32_t)row->u64[lane];
      high[lane] = (uint32_t)(row->u64[lane] >> 32);
    }
    write_lanes(to[1], high, lanes);
  } else {
    unsigned shift = result->shift, bits = (unsigned)smaller(result->bits, bits_of(result->type));
    uint32_t field = (uint32_t)low_bits(bits), extend = result->flags & SIGN_EXTEND ? field ^ field >> 1 : 0;
    uint32_t keep = result->flags & CLEAR_REST ? 0 : ~((uint32_t)low_bits(result->bits) << shift);
    EACH_LANE(lane) low[lane] = (((row->u32[lane] & field) ^ extend) - extend) << shift | (to[0][lane] & keep);
  }
  write_lanes(to[0], low, lanes);
}

INLINE void commit(Wave *wave, const VectorStep *step, const Row *restrict row, LaneMask mask, LaneMask lanes) {
  const Operand *result = &step->result;
  if (result->flags & PLAIN)
    write_lanes(wave->vgpr[result->index], row->u32, lanes);
  else if (result->kind == VGPR)
    write_resized(&wave->vgpr[result->index], result, row, lanes);
  wave->sgpr[step->mask_out + wave->half] = mask & lanes;
}

VECTORISED static void single(Wave *wave, const VectorStep *step) {
  Row row;
  LaneMask mask = evaluate(wave, step, NULL, &row);
  commit(wave, step, &row, mask, active_lanes(wave));
}

/* Not VECTORISED themselves, because compilers disagree on how to declare such a function in a header. */
void execute_single(Wave *wave, const Instruction *in) { single(wave, &in->vector.first); }

VECTORISED static void pair(Wave *wave, const VectorInstruction *in) {
  Row first, second;
  evaluate(wave, &in->first, NULL, &first);
  evaluate(wave, &in->second, NULL, &second);
  commit(wave, &in->first, &first, 0, active_lanes(wave));
  commit(wave, &in->second, &second, 0, active_lanes(wave));
}

void execute_pair(Wave *wave, const Instruction *in) { pair(wave, &in->vector); }

WaveMask shuffle_lanes(const Wave *wave, const Shuffle *shuffle, unsigned vgpr, WaveRegister to) {
  WaveRegister from;
  read_wave(wave, vgpr, from);
  WaveMask active = active_in_wave(wave), readable = shuffle->fetch_inactive ? UINT64_MAX : active, valid = 0;
  for (unsigned lane = 0, lanes = lanes_in(wave); lane < lanes; lane++) {
    unsigned source = shuffle->source[lane];
    bool found = source != NO_LANE && readable >> source & 1;
    to[lane] = found ? from[source] : 0;
    valid |= (WaveMask)found << lane;
  }
  return active & shuffle->writable & (shuffle->zero_if_invalid ? UINT64_MAX : valid);
}

void execute_shuffled(Wave *wave, const Instruction *in) {
  const VectorStep *step = &in->vector.first;
  WaveRegister shuffled;
  WaveMask lanes = shuffle_lanes(wave, &in->vector.shuffle, step->sources[0].index, shuffled);
  EACH_HALF(wave) {
    Row row;
    LaneMask mask = evaluate(wave, step, shuffled + first_lane(wave), &row);
    commit(wave, step, &row, mask, (LaneMask)(lanes >> first_lane(wave)));
  }
}

void execute_uniform(Wave *wave, const Instruction *in) {
  const VectorStep *step = &in->vector.first;
  Row row;
  wave->sgpr[step->mask_out] = evaluate(wave, step, NULL, &row) & 1;
  if (step->result.kind == SGPR) set_scalar(wave, &step->result, row.u32[0] & low_bits(bits_of(step->result.type)));
}
