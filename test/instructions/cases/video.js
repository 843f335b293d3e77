import { expand, forms } from "../kernels.js";
import { Random } from "../operands.js";

const TYPE = "<u32|s32>";
const PARTS = ["", "", "", ".b0", ".b1", ".b2", ".b3", ".h0", ".h1"];
const COMPARISONS = "<eq|ne|lt|le|gt|ge>";
// Few values, so that parts are often equal and often at the ends of their range.
const sources = {
  edges: (random) =>
    [0, 1, 2, 3].reduce((word) => (word << 8n) | BigInt(random.pick([0, 0, 1, 0x7f, 0x80, 0xff, 0xff])), 0n),
  parts: (random) => (random.below(2) ? random.bits(32) : sources.edges(random)),
  shifts: (random) => (random.below(4) ? BigInt(random.below(36)) : random.bits(32) & 0x3f1f0f27n),
};

/** A kernel in which each `@name` is a seeded choice, as there are too many selectors to try them all. */
function video(name, ...templates) {
  const random = new Random(name);
  const digits = (count, bound) => Array.from({ length: count }, () => random.below(bound)).join("");
  const choices = {
    part: () => random.pick(PARTS),
    into: () => random.pick(PARTS.slice(3)),
    type: () => random.pick(["u32", "s32"]),
    from2: () => random.pick(["", `.h${digits(2, 4)}`]),
    from4: () => random.pick(["", `.b${digits(4, 8)}`]),
    mask2: () => random.pick(["", ".h0", ".h1", ".h10"]),
    mask4: () => random.pick(["", ".b0", ".b3", ".b20", ".b31", ".b210", ".b321", ".b3210"]),
  };
  const lines = expand(...templates).map((line) =>
    line.replace(/@(\w+)/g, (_, choice) => choices[choice]()).replace(/\$(?!\w)/g, "$b32:parts"),
  );
  return forms(name, lines, { sources, block: [32, 1, 1] });
}

const scalar = (opcode, types, second) => [
  `${opcode}.${types}<|.sat> =b32, $, ${second}`,
  `${opcode}.${types}<|.sat>.<min|max> =b32, $, ${second}, $`,
  `${opcode}.${types}.sat.add =b32, $@part, ${second}@part, $`,
  `${opcode}.${types}<|.sat> =b32@into, $@part, ${second}@part, $`,
];

export default [
  ...["vadd", "vsub", "vabsdiff", "vmin", "vmax"].map((opcode) =>
    video(opcode, ...scalar(opcode, `${TYPE}.${TYPE}.@type`, "$")),
  ),
  ...["vshl", "vshr"].map((opcode) =>
    video(opcode, ...scalar(opcode, `${TYPE}.${TYPE}.u32.<clamp|wrap>`, "$b32:shifts")),
  ),
  video(
    "vset",
    `vset.@type.@type.${COMPARISONS}<.add|.min|.max> =b32, $@part, $@part, $`,
    `vset.${TYPE}.${TYPE}.<eq|lt|ge> =b32, $b32:edges, $b32:edges`,
    `vset.@type.@type.${COMPARISONS} =b32@into, $@part, $@part, $`,
  ),
  video(
    "vmad",
    `vmad.@type.${TYPE}.${TYPE}<|.po><|.sat><|.shr7|.shr15> =b32, $@part, $@part, $`,
    `vmad.@type.${TYPE}.${TYPE}<.sat|.shr7|.sat.shr15> =b32, <-$@part, $@part, $|$@part, $@part, -$|$, -$, $>`,
    `vmad.@type.${TYPE}.u32.sat =b32, -$.h0, -$.h1, <$|-$>`,
  ),
  ...[2, 4].flatMap((lanes) => {
    const selected = `=b32@mask${lanes}, $@from${lanes}, $@from${lanes}, $`;
    return [
      ...["<vadd|vsub>", "<vavrg|vabsdiff>", "<vmin|vmax>"].map((opcodes) =>
        video(
          `${opcodes.slice(1, -1).replace("|", `${lanes} and `)}${lanes}`,
          `${opcodes}${lanes}.${TYPE}.${TYPE}.${TYPE}.sat ${selected}`,
          `${opcodes}${lanes}.@type.${TYPE}.${TYPE}<|.add> ${selected}`,
          `${opcodes}${lanes}.u32.u32.u32<|.add> =b32, $, $, $`,
        ),
      ),
      video(
        `vset${lanes}`,
        `vset${lanes}.${TYPE}.${TYPE}.${COMPARISONS} ${selected}`,
        `vset${lanes}.@type.@type.${COMPARISONS}.add ${selected}`,
      ),
    ];
  }),
];
