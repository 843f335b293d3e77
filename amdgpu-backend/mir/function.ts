// A function of the mid-level IR. It never changes: a pass builds a new one from new statements, or annotates a copy.
import type { Label, PtxFunction } from "../../ptx-frontend/index.js";
import type { Annotations } from "./annotations.js";
import { Block, type CfgNode } from "./cfg.js";
import { DefUse } from "./def-use.js";
import { findDominators } from "./dominators.js";
import { findLoops } from "./loops.js";
import { isTerminator, type MirStatement } from "./statements.js";

export interface MirFunction extends Annotations {
  /** Its name, parameters and directives. */
  readonly source: PtxFunction;
  /** As they were written, with the labels. */
  readonly statements: readonly MirStatement[];
  /** The blocks that can be reached, in reverse postorder, so that each comes after its dominators. */
  readonly blocks: readonly Block[];
  /** The same blocks and their loops, in an order in which each loop is contiguous and only back edges go backwards. */
  readonly nodes: readonly CfgNode[];
  readonly blockAt: (label: Label) => Block;
  readonly defUse: DefUse;
}

export function buildFunction(source: PtxFunction, statements: readonly MirStatement[]): MirFunction {
  const labelled = new Map<Label, Block>();
  const blockAt = (label: Label): Block => {
    let block = labelled.get(label);
    if (!block) labelled.set(label, (block = new Block()));
    return block;
  };
  const blocks = reversePostorder(splitIntoBlocks(statements, blockAt));
  findDominators(blocks);
  return annotate(
    { source, statements, blocks, nodes: findLoops(blocks), blockAt, defUse: new DefUse(source, blocks) },
    {},
  );
}

/** A new function, in which some statements have made way for others. With none, it is the same one. */
export function withReplacements(
  fn: MirFunction,
  replacements: ReadonlyMap<MirStatement, readonly MirStatement[]>,
): MirFunction {
  if (replacements.size === 0) return fn;
  const statements: MirStatement[] = [];
  for (const statement of fn.statements) {
    const replacement = replacements.get(statement);
    if (replacement) for (const each of replacement) statements.push(each);
    else statements.push(statement);
  }
  return buildFunction(fn.source, statements);
}

/** A copy with more annotations. Unlike a spread, it gives every function one shape, which V8 reads much faster. */
export function annotate(fn: MirFunction, annotations: Annotations): MirFunction {
  const merged = { ...fn, ...annotations };
  const all = {
    source: fn.source,
    statements: fn.statements,
    blocks: fn.blocks,
    nodes: fn.nodes,
    blockAt: fn.blockAt,
    defUse: fn.defUse,
    schedule: merged.schedule,
    flushedOnUse: merged.flushedOnUse,
    partners: merged.partners,
    carried: merged.carried,
    compactFactors: merged.compactFactors,
    wholeWave: merged.wholeWave,
    hasWideTiles: merged.hasWideTiles,
    storesCopies: merged.storesCopies,
    regrouped: merged.regrouped,
    pins: merged.pins,
  };
  return all satisfies Record<keyof MirFunction, unknown>;
}

/** Returns the entry, which has no label and so no predecessor. */
function splitIntoBlocks(statements: readonly MirStatement[], blockAt: MirFunction["blockAt"]): Block {
  const entry = new Block();
  let current = entry;
  const advance = (next: Block, fallsThrough: boolean): void => {
    current.next = next;
    if (fallsThrough) current.successors.push(next);
    current = next;
  };
  for (const statement of statements) {
    if (statement.kind === "label") {
      advance(blockAt(statement), true);
      continue;
    }
    current.statements.push(statement);
    if (!isTerminator(statement)) continue;
    if (statement.kind === "branch") for (const { label } of statement.targets) current.successors.push(blockAt(label));
    advance(new Block(), statement.guard !== undefined);
  }
  return entry;
}

/** With a stack of its own, since a large kernel is deeper than JavaScript's. */
function reversePostorder(entry: Block): Block[] {
  const finished: Block[] = [];
  const seen = new Set([entry]);
  const path = [{ block: entry, visited: 0 }];
  for (let top; (top = path.at(-1));) {
    const successor = top.block.successors[top.visited++];
    if (!successor) {
      finished.push(top.block);
      path.pop();
    } else if (!seen.has(successor)) {
      seen.add(successor);
      path.push({ block: successor, visited: 0 });
    }
  }
  finished.reverse().forEach((block, order) => {
    block.order = order;
    for (const successor of block.successors) successor.predecessors.push(block);
  });
  return finished;
}
