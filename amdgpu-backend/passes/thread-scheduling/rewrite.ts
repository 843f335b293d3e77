// Writes a kernel anew, with each region under its dispatcher.
import { newBranch } from "../../../ptx-frontend/ast.js";
import type { Label, Register } from "../../../ptx-frontend/index.js";
import { MirBuilder, newLabel } from "../../mir/builder.js";
import type { Block } from "../../mir/cfg.js";
import { Loop } from "../../mir/cfg.js";
import { loopClosedBy } from "../../mir/loops.js";
import type { MirStatement } from "../../mir/statements.js";
import { isTerminator } from "../../mir/statements.js";
import { Dispatcher } from "./dispatcher.js";
import type { Hazards, NodeRange } from "./hazards.js";
import type { KernelAnalyses } from "./kernel-analyses.js";
import { shareStorage } from "./register-sharing.js";
import { planRendezvous } from "./rendezvous.js";
import { type Piece, type Segment, Segments } from "./segments.js";
import type { Stops } from "./stops.js";

export class Rewriter {
  /** For some registers, the one whose storage they share. */
  readonly sharedStorage = new Map<Register, Register>();
  private readonly code = new MirBuilder(0);
  /** Where lanes come to each block from outside its region. */
  private readonly labels: readonly Label[];

  constructor(
    private readonly kernel: KernelAnalyses,
    private readonly hazards: Hazards,
    regions: ReadonlyMap<NodeRange, Stops>,
  ) {
    this.labels = kernel.nodes.map(newLabel);
    const ranges = [...regions.keys()];
    const blocks = kernel.nodes.flatMap((node) => (node instanceof Loop ? [] : node));
    const regionOf = (block: Block): NodeRange | undefined => ranges.find((range) => range.contains(block));
    for (const block of blocks) {
      const region = regionOf(block);
      if (!region) this.writeBlock(block);
      else if (region.start === block.position) this.writeRegion(region, regions.get(region) as Stops);
    }
  }

  get statements(): readonly MirStatement[] {
    return this.code.statements;
  }

  private writeBlock(block: Block): void {
    this.code.keep(this.labelOf(block));
    this.writeToEnd(block, block.statements, (target) => this.labelOf(target));
  }

  /** Writes the last statements of a block, with each of its edges leading to `labelFor`. */
  private writeToEnd(block: Block, statements: readonly MirStatement[], labelFor: (target: Block) => Label): void {
    const { code } = this;
    for (const statement of statements) {
      if (statement.kind !== "branch") code.keep(statement);
      else {
        const targets = statement.targets.map(({ label }) => ({ label: labelFor(this.kernel.fn.blockAt(label)) }));
        code.keep(newBranch(statement, targets, statement.index));
      }
    }
    const last = block.statements.at(-1);
    const fallsThrough = !last || !isTerminator(last) || last.guard;
    if (block.next && fallsThrough) code.jump(labelFor(block.next));
    else if (!block.next) code.keep({ kind: "ret", at: 0, guard: undefined });
  }

  private writeRegion(region: NodeRange, stops: Stops): void {
    const { code, kernel } = this;
    const rendezvous = planRendezvous([...stops.collectives.values()], this.hazards, kernel.ssa);
    const segments = new Segments(kernel.nodes, region, stops, rendezvous);
    const dispatcher = new Dispatcher(code, segments.all);
    const sharedStorage = shareStorage(segments, (register) => this.isPrivate(register, region));
    for (const [register, shared] of sharedStorage) this.sharedStorage.set(register, shared);

    const start = newLabel();
    for (const { block, segment } of segments.pieces.filter(({ isEntry }) => isEntry)) {
      code.keep(this.labelOf(block));
      dispatcher.moveTo(segment);
      code.jump(start);
    }
    code.keep(start);
    const exits: Block[] = [];
    dispatcher.write([...new Set(sharedStorage.values())], (segment) =>
      this.writeSegment(segment, segments, dispatcher, exits),
    );
    exits.forEach((exit, index) => {
      const isTaken = (): Register =>
        code.compute("pred", "setp.eq.u32", dispatcher.position, segments.all.length + index);
      code.jump(this.labelOf(exit), index < exits.length - 1 ? isTaken() : undefined);
    });
    if (exits.length === 0) code.keep({ kind: "ret", at: 0, guard: undefined });
  }

  private writeSegment(segment: Segment, segments: Segments, dispatcher: Dispatcher, exits: Block[]): void {
    const { code } = this;
    const end = newLabel();
    const detours = new Map<Segment | Block, Label>();
    const labelFor = ({ block }: Piece, target: Block): Label => {
      const piece = segments.pieceAlong(block, target);
      const loop = loopClosedBy(block, target);
      if (piece?.segment === segment && !(loop && segments.stops.yielding.has(loop))) return piece.label;
      const detour = detours.get(piece?.segment ?? target) ?? newLabel();
      detours.set(piece?.segment ?? target, detour);
      return detour;
    };
    for (const piece of segment.pieces) {
      code.keep(piece.label);
      if (!piece.next) {
        this.writeToEnd(piece.block, piece.code.statements, (target) => labelFor(piece, target));
        continue;
      }
      for (const statement of piece.code.statements) code.keep(statement);
      dispatcher.moveTo(piece.next.segment);
      code.jump(end);
    }
    for (const [target, detour] of detours) {
      code.keep(detour);
      if ("pieces" in target) dispatcher.moveTo(target);
      else dispatcher.leaveBy(exits.includes(target) ? exits.indexOf(target) : exits.push(target) - 1);
      code.jump(end);
    }
    code.keep(end);
  }

  /** Whether it is one of the kernel's own registers, and named only in the region. */
  private isPrivate(register: Register, region: NodeRange): boolean {
    const { defUse } = this.kernel.fn;
    const mentions = [...defUse.definitionsOf(register), ...defUse.usesOf(register)];
    return mentions.length > 0 && mentions.every(({ block }) => region.contains(block));
  }

  private labelOf({ position }: Block): Label {
    return this.labels[position] as Label;
  }
}
