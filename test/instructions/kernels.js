// The two ways to write a case. Each thread has a row of 8-byte slots for its inputs and another for its outputs.
import { bitsOf, operand, Random, SOURCES } from "./operands.js";

const THREADS = Number(process.env.CASE_THREADS ?? 64);

/**
 * A kernel from its `body`. That finds its rows at %in and %out, its index in the block in %t and in the grid in %i, and
 * may use %p0-7, %h0-7, %r0-31, %d0-15, %f0-15 and %g0-7.
 *
 * `inputs` has a type or a function `(random, thread) => bits` for each slot. `outputs` has a type for each slot, or
 * `{ type, ulp, abs, label }`. In a float type any NaN equals any NaN; `ulp` and `abs` are tolerances.
 */
export function kernel(name, options) {
  const {
    body,
    inputs = ["b64"],
    outputs,
    declarations = "",
    directives = "",
    target = "sm_90",
    version = "8.7",
  } = options;
  const { block = [64, 1, 1], blocks = 1, shared = 0 } = options;
  const threads = blocks * block[0] * block[1] * block[2];
  const random = new Random(name);
  const input = new BigUint64Array(threads * inputs.length).map((_, index) => {
    const source = inputs[index % inputs.length];
    return typeof source === "string"
      ? operand(random, source)
      : BigInt(source(random, Math.floor(index / inputs.length)));
  });
  // Old PTX has no generic addresses, no size of an address, and no list of parameters.
  const toGlobal = (row) => (/^sm_1\d\b/.test(target) ? "" : ` cvta.to.global.u64 ${row}, ${row};`);
  const heading =
    version < 1.4
      ? ".entry test\n{ .param .u64 inputs; .param .u64 outputs;"
      : `${version < 2.3 ? "" : ".visible "}.entry test(.param .u64 inputs, .param .u64 outputs) ${directives}\n{`;
  const ptx = `.version ${version}
.target ${target}
${version < 2.3 ? "" : ".address_size 64"}
${declarations}
${heading}
.reg .pred %p<8>; .reg .b16 %h<8>; .reg .b32 %t, %i, %r<32>; .reg .b64 %in, %out, %d<16>; .reg .f32 %f<16>; .reg .f64 %g<8>;
mov.u32 %t, %tid.z; mov.u32 %i, %tid.y; mad.lo.u32 %t, %t, ${block[1]}, %i;
mov.u32 %i, %tid.x; mad.lo.u32 %t, %t, ${block[0]}, %i;
mov.u32 %i, %ctaid.x; mad.lo.u32 %i, %i, ${threads / blocks}, %t;
ld.param.u64 %in, [inputs];${toGlobal("%in")} mad.wide.u32 %in, %i, ${8 * inputs.length}, %in;
ld.param.u64 %out, [outputs];${toGlobal("%out")} mad.wide.u32 %out, %i, ${8 * outputs.length}, %out;
${body}
ret;
}
`;
  const slots = outputs.map((slot) => (typeof slot === "string" ? { type: slot } : slot));
  return { name, ptx, block, blocks, shared, threads, input, slots };
}

/**
 * A kernel that runs each of `lines` once, as in `"shl.b32 =b32, $b32, $u32:amount"`. `$TYPE` is a register with a fresh
 * operand, from one of SOURCES or `options.sources` if it names one; `=TYPE` is a register whose value is compared.
 * A line may hold several statements. `options.ulp` and `options.abs` are tolerances; the rest are `kernel`'s.
 */
export function forms(name, lines, { sources, ulp, abs, ...options } = {}) {
  const inputs = [];
  const outputs = [];
  const body = lines.map((label) => {
    const [before, after] = [[], []];
    const first = inputs.length;
    const results = [];
    const text = label.replace(/([$=])(pred|[a-z]+\d+\w*)(?::(\w+))?/g, (_, role, type, source) => {
      const register = `%x${before.length}`;
      const held = type === "pred" ? "pred" : `b${Math.max(bitsOf(type), type.startsWith("e2m1") ? 8 : 16)}`;
      if (role === "$") {
        const make = source ? (sources?.[source] ?? SOURCES[source]) : operand;
        const slot = `[%in+${8 * (inputs.push((random, thread) => make(random, type, thread)) - 1)}]`;
        const load = `ld.global.b32 %r31, ${slot}; setp.ne.b32 ${register}, %r31, 0;`;
        before.push(`.reg .${held} ${register}; ${type === "pred" ? load : `ld.global.${held} ${register}, ${slot};`}`);
      } else {
        const slot = `[%out+${8 * (outputs.length + results.push(type) - 1)}]`;
        const store = `selp.b32 %r31, 1, 0, ${register}; st.global.b32 ${slot}, %r31;`;
        before.push(`.reg .${held} ${register};`);
        after.push(type === "pred" ? store : `st.global.${held} ${slot}, ${register};`);
      }
      return register;
    });
    for (const type of results) outputs.push({ type, ulp, abs, label, operands: [first, inputs.length] });
    return `{ ${before.join(" ")}\n${text};\n${after.join(" ")} }`;
  });
  if (inputs.length === 0) inputs.push("b64");
  return kernel(name, { blocks: Math.ceil(THREADS / 64), ...options, body: body.join("\n"), inputs, outputs });
}

/** Like `forms`, for what an H100 cannot run. Each line comes with a function from its operands to its one result. */
export function modelled(name, linesAndModels, options) {
  const made = forms(
    name,
    linesAndModels.map(([line]) => line),
    options,
  );
  const { input, threads, slots } = made;
  const expected = new BigUint64Array(threads * slots.length).map((_, index) => {
    const [thread, slot] = [Math.floor(index / slots.length), index % slots.length];
    const row = input.subarray((thread * input.length) / threads);
    return linesAndModels[slot][1](...row.subarray(...slots[slot].operands));
  });
  return { ...made, expected: Buffer.from(expected.buffer) };
}

/** Every choice among the alternatives in `<a|b>`. `<1>` repeats the first choice, `<2>` the second. */
export function expand(...templates) {
  const walk = (text, chosen) => {
    const match = /<([^<>]*\|[^<>]*)>/.exec(text);
    if (!match) return [text.replace(/<(\d)>/g, (_, index) => chosen[index - 1])];
    return match[1].split("|").flatMap((choice) =>
      walk(
        text.replace(match[0], () => choice),
        [...chosen, choice],
      ),
    );
  };
  return templates.flatMap((template) => walk(template, []));
}
