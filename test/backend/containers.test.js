import fc from "fast-check";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { Lines } from "../../dist/amdgpu-backend/llvm/ir/lines.js";
import { RegisterMap } from "../../dist/amdgpu-backend/mir/register-map.js";

test("lines that are inserted land at their bookmarks, however long the text", () => {
  const steps = fc.array(fc.tuple(fc.constantFrom("add", "add", "mark", "insert"), fc.nat()), {
    maxLength: 2000,
    size: "max",
  });
  fc.assert(
    fc.property(steps, (all) => {
      const [lines, model, marks] = [new Lines(), [], []];
      for (const [step, number] of all) {
        if (step === "mark") marks.push([lines.bookmark(), model.push("") - 1]);
        else if (step === "add") {
          lines.add("\n", String(number));
          model.push(`\n${number}`);
        } else if (marks.length > 0) {
          const [bookmark, at] = marks[number % marks.length];
          lines.insert(bookmark, `\n+${number}`);
          model[at] += `\n+${number}`;
        }
      }
      assert.is(lines.toString(), model.join(""));
    }),
  );
});

test("registers that share an index keep their own entries", () => {
  const [first, twin, absent, far] = [3, 3, 3, 900].map((index) => ({ index }));
  const map = new RegisterMap();
  for (const [register, value] of [
    [first, 1],
    [twin, 2],
    [first, 3],
  ])
    map.set(register, value);
  assert.equal(
    [first, twin, absent, far].map((register) => map.get(register)),
    [3, 2, undefined, undefined],
  );
});

test.run();
