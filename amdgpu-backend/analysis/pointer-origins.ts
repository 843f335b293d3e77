// Which of a kernel's arguments, or of its module's variables, an address probably points into. This is only a guess,
// made in one walk, so whatever relies on it must test the address as the kernel runs.
import type { Instruction, Operand, Variable } from "../../ptx-frontend/index.js";
import { elementsOf, type ModuleSymbol } from "../../ptx-frontend/ast.js";
import type { MirFunction } from "../mir/function.js";
import { RegisterMap } from "../mir/register-map.js";

/** A variable in device memory, or the offset among the kernel's arguments of a 64-bit word. */
export type Origin = Variable | number;

interface Guess {
  readonly origins: readonly Origin[];
  /** It is a variable's address or has been through `cvta`, and so outweighs a word that may be a mere number. */
  readonly isPointer: boolean;
}

/** Two allow for a choice between buffers. */
const MOST_ORIGINS = 2;
const NONE: Guess = { origins: [], isPointer: false };

/** The sources of each opcode through which a pointer may pass. */
const CARRIERS: Partial<Record<string, readonly number[]>> = {
  mov: [0],
  cvta: [0],
  sub: [0],
  mad: [2],
  add: [0, 1],
  and: [0, 1],
  or: [0, 1],
  selp: [0, 1],
};

function merge(a: Guess, b: Guess): Guess {
  if (a.isPointer !== b.isPointer) return a.isPointer ? a : b;
  return { origins: [...new Set([...a.origins, ...b.origins])].slice(0, MOST_ORIGINS), isPointer: a.isPointer };
}

export class PointerOrigins {
  private readonly guesses = new RegisterMap<Guess>();
  /** For registers that point at the kernel's arguments, the offset. */
  private readonly places = new RegisterMap<number>();

  constructor(
    { blocks }: MirFunction,
    private readonly parameterOffsets: ReadonlyMap<Variable, number>,
  ) {
    for (const { statements } of blocks) {
      for (const statement of statements) if (statement.kind === "instruction") this.visit(statement);
    }
  }

  of(address: Operand): readonly Origin[] {
    return this.guessFor(address).origins;
  }

  private visit({ mnemonic: { opcode }, destinations: [destination], sources }: Instruction): void {
    const [first, second] = sources;
    if (!destination || !first) return;
    const place = this.placeOf(first);
    if (opcode === "ld" && place !== undefined) {
      elementsOf(destination).forEach((each, index) => this.add(each, { ...NONE, origins: [place + 8 * index] }));
    } else if (place !== undefined && destination.kind === "register") {
      this.places.set(destination, place + (opcode === "add" && second?.kind === "integer" ? Number(second.value) : 0));
    }
    for (const index of CARRIERS[opcode] ?? []) {
      const guess = this.guessFor(sources[index]);
      if (guess !== NONE) this.add(destination, opcode === "cvta" ? { ...guess, isPointer: true } : guess);
    }
  }

  private add(destination: Operand, guess: Guess): void {
    if (destination.kind !== "register" || destination.type.bits !== 64) return;
    const known = this.guesses.get(destination);
    this.guesses.set(destination, known ? merge(known, guess) : guess);
  }

  private guessFor(operand: Operand | undefined): Guess {
    const base = baseOf(operand);
    if (base?.kind === "register") return this.guesses.get(base) ?? NONE;
    const isInDeviceMemory = base?.kind === "variable" && base.space === "global" && !base.managed;
    return isInDeviceMemory && base.linkage !== "extern" ? { origins: [base], isPointer: true } : NONE;
  }

  private placeOf(operand: Operand): number | undefined {
    const base = baseOf(operand);
    const start =
      base?.kind === "register" ? this.places.get(base) : base?.kind === "variable" && this.parameterOffsets.get(base);
    return typeof start === "number" ? start + ("offset" in operand ? Number(operand.offset) : 0) : undefined;
  }
}

function baseOf(operand: Operand | undefined): Operand | ModuleSymbol | undefined {
  return operand?.kind === "address" ? operand.base : operand?.kind === "symbol" ? operand.symbol : operand;
}
