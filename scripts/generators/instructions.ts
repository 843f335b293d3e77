// docs/instructions.md: the forms that the parser declares, and whether the back end has a rule for each.
import { join } from "node:path";
import { format, resolveConfig } from "prettier";
import { findRule } from "../../amdgpu-backend/lowering/rule-table.js";
import type { Family, Form } from "../../ptx-frontend/forms.js";
import { FAMILIES } from "../../ptx-frontend/instruction-set.js";
import { ROOT } from "../setup/commands.js";
import { type GeneratedFile, page } from "./generated-file.js";

const PAGE = "docs/instructions.md";

const HEAD = `# Instructions

Every form that the parser knows, by family, and whether it compiles. \`[...]\` is optional and \`(a|b)\` a choice. Not every
combination within a form is legal PTX, and [PTX](ptx.md) lists the few legal ones that are refused. The control-flow
instructions (\`bra\`, \`brx.idx\`, \`call\`, \`ret\`, \`exit\` and \`trap\`) all compile.
`;

const choice = (words: readonly string[]): string => (words.length > 1 ? `(${words.join("|")})` : words.join());

function syntax({ opcodes, slots, isOpen }: Form): string {
  const modifiers = slots.map(({ words, optional }) => (optional ? `[.${choice(words)}]` : `.${choice(words)}`));
  return choice(opcodes) + modifiers.join("") + (isOpen ? "..." : "");
}

function listing(title: string, forms: readonly Form[]): string {
  return forms.length > 0 ? `${title}:\n\n\`\`\`text\n${[...new Set(forms.map(syntax))].join("\n")}\n\`\`\`\n\n` : "";
}

function section([name, family]: readonly [string, Family]): string {
  const forms = Object.values(family).flat();
  const refused = forms.filter((form) => !findRule(form));
  return `## ${name}\n\n${listing("Compiled", forms.filter(findRule))}${listing("Refused by name", refused)}`;
}

export async function generateInstructions(): Promise<GeneratedFile[]> {
  const text = [HEAD, ...Array.from(FAMILIES, section)].join("\n");
  const style = await resolveConfig(join(ROOT, PAGE));
  return [page(PAGE, await format(text, { ...style, parser: "markdown" }))];
}
