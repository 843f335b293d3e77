// Links relocatable modules into one program, as NVIDIA's device linker does with their machine code. Only outlines are
// joined: each body stays in its own part's text, where its names now lead to the program's definitions.
import type { Linkage, Module, ModuleSymbol } from "./ast.js";
import { deviceRuntimePart, isLibcudadevrt, needsDeviceRuntime } from "./device-runtime-part.js";
import { DRIVER_PART, GRID_BARRIER } from "./driver-part.js";
import { collectStatics, isDefined, type Outline, parseOutline } from "./module.js";
import { quote, Source } from "./source.js";

/** Of several definitions of one name, the strongest serves. */
const STRENGTH: Readonly<Record<Linkage, number>> = { internal: 0, extern: 0, weak: 1, common: 2, visible: 3 };

export interface Program extends Module {
  /** For each part, the kernels that it defines, by their names in the program. Weak ones recur. */
  readonly partKernels: readonly (readonly string[])[];
}

interface Export {
  readonly symbol: ModuleSymbol;
  readonly linkage: Linkage;
}

/** A name that no part defines is no fault here: it fails the kernels that reach it. */
export function linkModules(texts: readonly Uint8Array[]): Program {
  const parts = texts.map((text, index) => parseOutline(new Source(text, index)));
  const [first] = parts;
  if (!first) throw new Error("there is nothing to link");
  if (parts.some(({ module }) => module.symbols.has(GRID_BARRIER))) {
    parts.push(parseOutline(new Source(DRIVER_PART, 0)));
  }
  const exports = chooseExports(parts);
  if (parts.some(({ module }) => needsDeviceRuntime(module))) parts.push(supplyDeviceRuntime(exports));
  const names = new ProgramNames(parts);
  const survivors = new Map(
    parts
      .flatMap(({ module }) => [...module.variables, ...module.functions])
      .map((symbol) => [symbol, symbol.linkage === "internal" ? names.claim(symbol) : resolve(symbol, exports)]),
  );
  const survivorOf = <T extends ModuleSymbol>(symbol: T): T => (survivors.get(symbol) ?? symbol) as T;

  const kept = parts.map((part) => {
    const { symbols, variables, functions, kernels } = part.module;
    for (const [name, symbol] of symbols) {
      symbols.set(name, survivorOf(isPrivate(part, name, symbol) ? symbol : resolve(symbol, exports, name)));
    }
    const own = <T extends ModuleSymbol>(list: readonly T[]): T[] =>
      list.map(survivorOf).filter(({ module }) => module === part.module);
    const kernelNames = kernels.map((kernel) => survivorOf(kernel).name);
    return { variables: own(variables), functions: own(functions), kernelNames };
  });

  // Bodies can be read only now that every name leads where it should.
  const variables = kept.flatMap((part) => collectStatics(part.variables, part.functions));
  const functions = kept.flatMap((part) => part.functions);
  const definitions = { variables, functions, kernels: functions.filter(({ isKernel }) => isKernel) };
  for (const { module } of parts) Object.assign(module, definitions);
  return {
    ...definitions,
    source: first.module.source,
    version: parts.map(({ module }) => module.version).reduce((a, b) => (Number(b) > Number(a) ? b : a)),
    // The device runtime's library is built for the newest GPU, and says nothing of what the application asked for.
    target: Math.min(...parts.map(({ module }) => module.target)),
    symbols: new Map([...variables, ...functions].map((symbol) => [symbol.name, symbol])),
    partKernels: kept.slice(0, texts.length).map(({ kernelNames }) => kernelNames),
  };
}

/** An alias has a linkage of its own. */
function linkageOf({ aliasLinkages }: Outline, name: string, symbol: ModuleSymbol): Linkage {
  return aliasLinkages.get(name) ?? symbol.linkage;
}

function isPrivate(part: Outline, name: string, symbol: ModuleSymbol): boolean {
  return isDefined(symbol) && linkageOf(part, name, symbol) === "internal";
}

function chooseExports(parts: readonly Outline[]): Map<string, Export> {
  const exports = new Map<string, Export>();
  for (const part of parts) {
    for (const [name, symbol] of part.module.symbols) {
      const linkage = linkageOf(part, name, symbol);
      if (!isDefined(symbol) || linkage === "internal") continue;
      const rival = exports.get(name);
      if (linkage === "visible" && rival?.linkage === "visible") {
        const message = `${quote(name)} is defined in more than one of the linked modules`;
        throw part.module.source.error(symbol.at, "duplicate-name", message, "link only one of them, or make one weak");
      }
      if (!rival || outranks({ symbol, linkage }, rival)) exports.set(name, { symbol, linkage });
    }
  }
  return exports;
}

/** Our definitions take the place of libcudadevrt's, which lead to private calls of NVIDIA's driver. */
function supplyDeviceRuntime(exports: Map<string, Export>): Outline {
  const part = parseOutline(new Source(deviceRuntimePart(), 0));
  for (const symbol of part.module.functions) {
    const rival = exports.get(symbol.name)?.symbol;
    if (!rival || isLibcudadevrt(rival.module)) exports.set(symbol.name, { symbol, linkage: "weak" });
  }
  return part;
}

function outranks(a: Export, b: Export): boolean {
  if (a.linkage !== b.linkage) return STRENGTH[a.linkage] > STRENGTH[b.linkage];
  if (a.linkage !== "common" || a.symbol.kind !== "variable" || b.symbol.kind !== "variable") return false;
  return (a.symbol.size - b.symbol.size || a.symbol.align - b.symbol.align) > 0;
}

function resolve(symbol: ModuleSymbol, exports: ReadonlyMap<string, Export>, name = symbol.name): ModuleSymbol {
  const chosen = exports.get(name)?.symbol ?? symbol;
  if (isCompatible(symbol, chosen)) return chosen;
  const message = `${quote(name)} does not match its definition in another of the linked modules`;
  throw symbol.module.source.error(symbol.at, "type-error", message, "build all modules from the same headers");
}

/** Each call is checked against the chosen function's own signature. */
function isCompatible(declared: ModuleSymbol, chosen: ModuleSymbol): boolean {
  if (declared.kind === "function") return chosen.kind === "function" && chosen.isKernel === declared.isKernel;
  return chosen.kind === "variable" && chosen.space === declared.space && chosen.size >= declared.size;
}

/** Gives each internal symbol a name of its own, since function pointers and the store go by names. */
class ProgramNames {
  private readonly taken = new Set<string>();

  constructor(parts: readonly Outline[]) {
    for (const part of parts) {
      for (const [name, symbol] of part.module.symbols) if (!isPrivate(part, name, symbol)) this.taken.add(name);
    }
  }

  claim(symbol: ModuleSymbol): ModuleSymbol {
    let { name } = symbol;
    while (this.taken.has(name)) name += `$${symbol.module.source.part ?? 0}`;
    this.taken.add(name);
    return name === symbol.name ? symbol : { ...symbol, name };
  }
}
