// Cuts a region into segments: pieces of code with one entry, which a lane runs through without stopping. The
// dispatcher gives each a turn, in order. A lane that leaves one for a later one goes on in the same round.
import type { Label } from "../../../ptx-frontend/index.js";
import { MirBuilder, newLabel } from "../../mir/builder.js";
import type { Block, CfgNode } from "../../mir/cfg.js";
import { Loop } from "../../mir/cfg.js";
import { loopClosedBy } from "../../mir/loops.js";
import type { MirStatement } from "../../mir/statements.js";
import type { NodeRange } from "./hazards.js";
import type { Rendezvous } from "./rendezvous.js";
import type { Stops } from "./stops.js";

/** What a lane waits for before a segment: its partners, or lanes that may be about to come the same way. */
export type Wait = Rendezvous | "stragglers";

export interface Segment {
  readonly number: number;
  readonly wait: Wait | undefined;
  /** The first is its entry. */
  readonly pieces: Piece[];
}

/** A block, or its part between two stops. */
export class Piece {
  readonly label: Label = newLabel();
  readonly code = new MirBuilder(0);
  readonly predecessors: Piece[] = [];
  /** The rest of its block. */
  next: Piece | undefined;
  /** Whether lanes come to it from outside the region. */
  isEntry = false;

  constructor(
    readonly block: Block,
    readonly segment: Segment,
  ) {
    segment.pieces.push(this);
  }
}

export class Segments {
  readonly all: Segment[] = [];
  /** In the order of the region. */
  readonly pieces: Piece[] = [];
  private readonly firsts = new Map<Block, Piece>();
  private readonly headers = new Map<Block, Piece>();
  private readonly lasts = new Map<Block, Piece>();

  constructor(
    nodes: readonly CfgNode[],
    readonly region: NodeRange,
    readonly stops: Stops,
    private readonly rendezvous: ReadonlyMap<MirStatement, Rendezvous>,
  ) {
    for (const node of nodes.slice(region.start, region.end + 1)) if (!(node instanceof Loop)) this.cut(node);
    for (const [block, last] of this.lasts)
      for (const successor of block.successors) this.pieceAlong(block, successor)?.predecessors.push(last);
  }

  /** Where an edge leads, if that is in the region and the lane need not leave it first. */
  pieceAlong(from: Block, to: Block): Piece | undefined {
    const loop = loopClosedBy(from, to);
    if (!loop) return this.firsts.get(to);
    return this.region.contains(loop) ? this.headers.get(to) : undefined;
  }

  entryAt(block: Block): Piece | undefined {
    const piece = this.firsts.get(block);
    return piece?.isEntry ? piece : undefined;
  }

  private cut(block: Block): void {
    const loop = block.loop?.header === block && this.region.contains(block.loop) ? block.loop : undefined;
    const sources = block.predecessors
      .filter((each) => !loop?.contains(each))
      .map((each) => this.lasts.get(each)?.segment);
    const isEntry = sources.length === 0 || sources.includes(undefined);
    const continues = !isEntry && new Set(sources).size === 1 && !(loop && this.stops.yielding.has(loop));
    let piece = this.addPiece(block, (continues ? sources[0] : undefined) ?? this.addSegment());
    const stop = (wait: Wait): void => {
      const next = this.addPiece(block, this.addSegment(wait));
      next.predecessors.push(piece);
      piece = piece.next = next;
    };
    piece.isEntry = isEntry;
    this.firsts.set(block, piece);
    if (loop && this.stops.lingering.has(loop)) stop("stragglers");
    this.headers.set(block, piece);
    for (const statement of block.statements) {
      const rendezvous = this.rendezvous.get(statement);
      if (rendezvous && statement.kind === "instruction") {
        rendezvous.arrive(piece.code, statement);
        stop(rendezvous);
        rendezvous.depart(piece.code, statement);
      } else piece.code.keep(statement);
    }
    this.lasts.set(block, piece);
  }

  private addSegment(wait?: Wait): Segment {
    const segment = { number: this.all.length, wait, pieces: [] };
    this.all.push(segment);
    return segment;
  }

  private addPiece(block: Block, segment: Segment): Piece {
    const piece = new Piece(block, segment);
    this.pieces.push(piece);
    return piece;
  }
}
