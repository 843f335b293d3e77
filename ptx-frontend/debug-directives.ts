// PTX ISA, "Debugging Directives". They are read and dropped: code objects carry no debug information.
import { parseCount } from "./constants.js";
import type { Lexer } from "./lexer.js";

export function skipDebugDirective(lexer: Lexer): boolean {
  if (lexer.accept(".loc")) skipLocation(lexer);
  else if (lexer.accept(".file")) skipFile(lexer);
  else if (lexer.accept(".section")) skipSection(lexer);
  else if ((lexer.is("@") || lexer.is("#")) && startsLineDirective(lexer)) lexer.skipLine();
  else return false;
  return true;
}

/** Old debug information, and the line markers that a C preprocessor leaves. */
function startsLineDirective({ source, at }: Lexer): boolean {
  return /^(?:@@DWARF|#[ \t]*(?:line\b|\d))/.test(source.text.slice(at, at + 16));
}

/** ".loc" position [ "," "function_name" label [ "+" count ] "," "inlined_at" position ] */
function skipLocation(lexer: Lexer): void {
  const skipPosition = (): void => {
    for (let part = 0; part < 3; part++) lexer.expectKind("number");
  };
  skipPosition();
  if (!lexer.accept(",")) return;
  lexer.expect("function_name");
  lexer.expectKind(lexer.isKind("directive") ? "directive" : "name");
  if (lexer.accept("+")) parseCount(lexer);
  lexer.expect(",");
  lexer.expect("inlined_at");
  skipPosition();
}

/** ".file" count string [ string ] [ "," count "," count ] */
function skipFile(lexer: Lexer): void {
  parseCount(lexer);
  do lexer.expectKind("string");
  while (lexer.isKind("string"));
  while (lexer.accept(",")) parseCount(lexer);
}

/** ".section" name "{" data "}" */
function skipSection(lexer: Lexer): void {
  lexer.expectKind("directive", "a section's name");
  lexer.skipBlock();
}
