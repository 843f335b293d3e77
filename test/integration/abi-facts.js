// Turns a header of ours into numbers that can be compared with those of a vendor's.
import { join } from "node:path";
import { cc, output } from "../shim/support.js";
import { scratchTree } from "../support/scratch.js";

const fieldsOf = (body) => [...body.matchAll(/([\w.]+)(?:\[\d+\])?[,;]/g)].map(([, field]) => field);

/** Turns each nested struct or union into fields named `outer.inner`. */
function flatten(text) {
  const flatter = text.replace(/^ +(?:struct|union) \{([^{}]*)\} (\w+);/gm, (_, body, name) =>
    [name, ...fieldsOf(body).map((field) => `${name}.${field}`)].map((field) => ` ${field};`).join(""),
  );
  return flatter === text ? text : flatten(flatter);
}

/** C expressions for each constant that a header declares, and each struct's size and its fields' places. */
export function factsOf(header) {
  const text = flatten(header.replace(/\/\*[^]*?\*\//g, ""));
  const constants = [...text.matchAll(/(\w+) = |#define (\w+) \(\(/g)].map(([, member, macro]) => member ?? macro);
  const layouts = [...text.matchAll(/struct (\w*) ?\{([^}]*)\} ?(\w*);/g)].flatMap(([, tag, body, alias]) => {
    const type = tag || alias;
    const fields = fieldsOf(body);
    return [`sizeof(${type})`, ...fields.flatMap((f) => [`offsetof(${type}, ${f})`, `sizeof(((${type} *)0)->${f})`])];
  });
  return [...constants, ...layouts];
}

export function evaluate(preamble, facts, flags = []) {
  const prints = facts.map((fact) => `printf("%s = %lld\\n", "${fact}", (long long)(${fact}));`);
  const directory = scratchTree({
    "facts.c": `${preamble}\n#include <stddef.h>\n#include <stdio.h>\nint main(void) {\n${prints.join("\n")}\n}\n`,
  });
  cc(join(directory, "facts.c"), ...flags, "-o", join(directory, "facts"));
  return output([join(directory, "facts")]);
}
