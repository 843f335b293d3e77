// The shapes from which the rule in docs/floating-point.md was drawn. A fused sum and a plain one often differ.
import { sources } from "../float-operands.js";
import { expand, forms } from "../kernels.js";

const P = "mul.T p, $T, $T;";
const Q = "mul.T q, $T, $T;";
const SUM = "add.T =T, p, $T;";
const SKIP = "@$pred bra over;";

const SHAPES = [
  `${P} <add|sub><|.rn>.T =T, p, $T`,
  `${P} <add|sub>.T =T, $T, p`,
  `mul.rn.T p, $T, $T; ${SUM}`,
  `${P} ${SUM} <mov.B =T, p|max.T =T, p, $T|max.T q, p, $T|sub.T =T, $T, p|add.rn.T =T, p, $T|fma.rn.T =T, $T, $T, p>`,
  `${P} <mov.B|neg.T|abs.T> q, p; add.T =T, q, $T`,
  `${P} sub.T =T, p, p`,
  `${P} ${Q} <add|sub>.T =T, <p, q|q, p>`,
  `${P} ${Q} add.T =T, p, q; <mov.B =T, p|add.T =T, p, $T|add.T =T, q, $T|sub.T =T, q, p>`,
  `${P} ${SUM} mul.T p, $T, $T; ${SUM}`,
  "mov.B q, $T; mul.T p, q, $T; mov.B q, $T; add.T =T, p, q",
  `mov.B q, $T; ${P} @$pred add.T q, p, q; mov.B =T, q`,
  `mov.B p, $T; @$pred ${P} ${SUM}`,
  `${P} bra.uni next; next: ${SUM}`,
  `mov.B q, $T; ${P} ${SKIP} add.T q, p, q; over: mov.B =T, q`,
  `mov.B q, $T; ${P} ${SUM} ${SKIP} add.T q, p, q; over: mov.B =T, q`,
];

const FLAGS = ["mul<|.ftz>.T p, $T, $T; add<|.ftz><|.sat>.T =T, p, $T", `mul.sat.T p, $T, $T; ${SUM}`];
const NEGATIONS = "mul<|.ftz>.T p, $T, $T; neg<|.ftz>.T q, p; add<1>.T =T, q, $T";

function shapes(name, type, bits, templates) {
  const lines = expand(...templates).map((line) =>
    `.reg .B p, q; ${line.replace(/;$/, "")}`
      .replaceAll("$T", "$T:angle")
      .replace(/\bT\b/g, type)
      .replace(/\bB\b/g, `b${bits}`),
  );
  // A predicate is true unless it is zero.
  const coin = (random) => random.bits(1);
  return forms(
    name,
    lines.map((line) => line.replaceAll("$pred", "$pred:coin")),
    { sources: { ...sources, coin } },
  );
}

export default [
  shapes("f32", "f32", 32, [
    ...SHAPES,
    ...FLAGS,
    NEGATIONS,
    `mul.T p, <$T|0f3faaaaab>, 0f3f9e3779; ${SUM}`,
    `${P} add.T =T, p, 0f3dcccccd`,
    `${P} cvt.f32.f32 q, p; add.T =T, q, $T`,
  ]),
  shapes("f32 in flush mode", "f32", 32, ["mul.ftz.T p, $T, $T; <add|sub>.ftz.T =T, <p, $T|$T, p>"]),
  shapes("f64", "f64", 64, SHAPES),
  shapes("f16", "f16", 16, [...SHAPES.slice(0, 5), ...FLAGS, NEGATIONS]),
  shapes("f16x2", "f16x2", 32, SHAPES),
  shapes("bf16", "bf16", 16, SHAPES.slice(0, 5)),
  shapes("bf16x2", "bf16x2", 32, SHAPES.slice(0, 5)),
  forms(
    "a register that is used again",
    Array(3).fill(
      "mul.f32 %f0, $f32:angle, $f32:angle; add.f32 =f32, %f0, $f32:angle; @$pred bra over; membar.gl; over: membar.cta",
    ),
    { sources },
  ),
];
