#include "vector/dpp.h"

enum { ROW = 16 };

typedef enum { QUADS, LEFT, RIGHT, ROTATE, SHARE, EXCLUSIVE_OR } Pattern;

/* May lie outside the row. */
static int source_in_row(Pattern pattern, int amount, int position) {
  switch (pattern) {
  case QUADS: return (position & ~3) | (amount >> 2 * (position & 3) & 3);
  case LEFT: return position + amount;
  case RIGHT: return position - amount;
  case ROTATE: return (position - amount) & (ROW - 1);
  case SHARE: return amount;
  default: return position ^ amount;
  }
}

static Pattern take_pattern(Decoder *decoder, int *amount) {
  static const char *const NAMES[] = {[LEFT] = "row_shl",
                                      [RIGHT] = "row_shr",
                                      [ROTATE] = "row_ror",
                                      [SHARE] = "row_share",
                                      [EXCLUSIVE_OR] = "row_xmask"};
  *amount = (int)take_list(decoder, "quad_perm", 2, UINT32_MAX);
  if (*amount >= 0) return QUADS;
  for (Pattern pattern = LEFT; pattern <= EXCLUSIVE_OR; pattern++) {
    *amount = (int)take_number(decoder, NAMES[pattern], -1);
    if (*amount >= 0) return pattern;
  }
  *amount = take_modifier(decoder, "row_mirror") ? ROW - 1 : take_modifier(decoder, "row_half_mirror") ? 7 : 0;
  if (!*amount) refuse(decoder, "unknown DPP pattern");
  return EXCLUSIVE_OR;
}

Shuffle take_dpp(Decoder *decoder) {
  Shuffle shuffle = {.fetch_inactive = take_number(decoder, "fi", 0)};
  uint32_t eights = take_list(decoder, "dpp8", 3, UINT32_MAX);
  if (eights != UINT32_MAX) {
    EACH_LANE(lane) shuffle.source[lane] = (uint8_t)((lane & ~7U) | (eights >> 3 * (lane & 7) & 7));
    shuffle.writable = ALL_LANES;
    shuffle.zero_if_invalid = true;
    return shuffle;
  }

  int amount;
  Pattern pattern = take_pattern(decoder, &amount);
  int64_t rows = take_number(decoder, "row_mask", 15), banks = take_number(decoder, "bank_mask", 15);
  shuffle.zero_if_invalid = take_modifier(decoder, "bound_ctrl");
  EACH_LANE(lane) {
    unsigned source = (unsigned)source_in_row(pattern, amount, (int)(lane % ROW));
    shuffle.source[lane] = source < ROW ? (uint8_t)(lane - lane % ROW + source) : NO_LANE;
    if (rows >> lane / ROW & banks >> lane % ROW / 4 & 1) shuffle.writable |= LANE_BIT[lane];
  }
  return shuffle;
}
