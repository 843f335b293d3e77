// Finds the shared variables that a body declares, without reading its statements.
import { PtxError } from "../support/diagnostic.js";
import type { PtxFunction, Variable } from "./ast.js";
import { parseSpecifiers, parseVariables } from "./declarations.js";
import { Lexer } from "./lexer.js";

/** As a word of its own, and not as the modifier of an instruction. */
const SHARED = /\.shared\b(?<!\w\.shared)/g;

/** It may take a comment for a declaration, but misses none. Undefined if the text is too unusual to tell. */
export function declaredShared({ module, span }: PtxFunction): Variable[] | undefined {
  const { source } = module;
  try {
    return [...source.text.slice(span?.start, span?.end).matchAll(SHARED)].flatMap(({ index }) => {
      const lexer = new Lexer(source, (span?.start ?? 0) + index);
      const specifiers = parseSpecifiers(lexer);
      return lexer.list(() => parseVariables(lexer, module, "internal", specifiers)).flat();
    });
  } catch (error) {
    if (error instanceof PtxError) return undefined;
    throw error;
  }
}
