#include "vector/dpp.h"

enum { ROW = 16 };

typedef enum { QUADS, LEFT, RIGHT, ROTATE, ROTATE_LEFT, SHARE, EXCLUSIVE_OR, BROADCAST } Pattern;

typedef struct {
  const char *name;
  Pattern pattern;
  int width; /* The size of the groups of lanes in which it works. */
} Control;

static const Control CONTROLS[] = {
    {"row_shl", LEFT, ROW},
    {"row_shr", RIGHT, ROW},
    {"row_ror", ROTATE, ROW},
    {"row_share", SHARE, ROW},
    {"row_newbcast", SHARE, ROW},
    {"row_xmask", EXCLUSIVE_OR, ROW},
    {"wave_shl", LEFT, MAX_WAVE_SIZE},
    {"wave_shr", RIGHT, MAX_WAVE_SIZE},
    {"wave_ror", ROTATE, MAX_WAVE_SIZE},
    {"wave_rol", ROTATE_LEFT, MAX_WAVE_SIZE},
    {"row_bcast", BROADCAST, MAX_WAVE_SIZE},
};

/* The position that a lane reads in its group. It may lie outside the group. */
static int source_in_group(Control control, int amount, int position) {
  switch (control.pattern) {
  case QUADS: return (position & ~3) | (amount >> 2 * (position & 3) & 3);
  case LEFT: return position + amount;
  case RIGHT: return position - amount;
  case ROTATE: return (position - amount) & (control.width - 1);
  case ROTATE_LEFT: return (position + amount) & (control.width - 1);
  case SHARE: return amount;
  case BROADCAST: return (position & ~amount) - 1; /* The last lane of the row or half before. */
  default: return position ^ amount;
  }
}

static Control take_control(Decoder *decoder, int *amount) {
  *amount = (int)take_list(decoder, "quad_perm", 2, UINT32_MAX);
  if (*amount >= 0) return (Control){.pattern = QUADS, .width = ROW};
  for (size_t i = 0; i < COUNT(CONTROLS); i++) {
    *amount = (int)take_number(decoder, CONTROLS[i].name, -1);
    if (*amount >= 0) return CONTROLS[i];
  }
  *amount = take_modifier(decoder, "row_mirror") ? ROW - 1 : take_modifier(decoder, "row_half_mirror") ? 7 : 0;
  if (!*amount) refuse(decoder, "unknown DPP pattern");
  return (Control){.pattern = EXCLUSIVE_OR, .width = ROW};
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
  Control control = take_control(decoder, &amount);
  int64_t rows = take_number(decoder, "row_mask", 15), banks = take_number(decoder, "bank_mask", 15);
  shuffle.zero_if_invalid = take_modifier(decoder, "bound_ctrl");
  for (int lane = 0; lane < MAX_WAVE_SIZE; lane++) {
    int position = lane % control.width, source = source_in_group(control, amount, position);
    shuffle.source[lane] = source >= 0 && source < control.width ? (uint8_t)(lane - position + source) : NO_LANE;
    shuffle.writable |= (WaveMask)(rows >> lane / ROW & banks >> lane % ROW / 4 & 1) << lane;
  }
  return shuffle;
}
