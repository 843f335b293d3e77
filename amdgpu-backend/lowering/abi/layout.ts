// Where variables and parameters lie. The shim relies on both, so they are part of the store's format.
import type { Module, Parameter, PtxFunction, Variable } from "../../../ptx-frontend/index.js";
import { alignUp } from "../../../support/align.js";
import type { SegmentName } from "../../interface.js";

/** Variables one after another, each at its alignment. */
export class Layout {
  readonly offsets = new Map<Variable, number>();
  size = 0;
  align = 1;

  constructor(variables: Iterable<Variable>) {
    for (const variable of variables) this.offsets.set(variable, this.reserve(variable.size, variable.align));
  }

  reserve(size: number, align: number): number {
    const offset = alignUp(this.size, align);
    this.size = offset + size;
    this.align = Math.max(this.align, align);
    return offset;
  }
}

export function segmentOf(variable: Variable): SegmentName {
  return variable.managed ? "managed" : "device";
}

const segments = new WeakMap<Module["variables"], Record<SegmentName, Layout>>();

export function segmentLayouts(module: Module): Record<SegmentName, Layout> {
  let layouts = segments.get(module.variables);
  if (!layouts) {
    const lasting = module.variables.filter(({ space }) => space === "global" || space === "const");
    const layout = (name: SegmentName): Layout => new Layout(lasting.filter((each) => segmentOf(each) === name));
    segments.set(module.variables, (layouts = { device: layout("device"), managed: layout("managed") }));
  }
  return layouts;
}

export function parameterLayout(kernel: PtxFunction): Layout {
  return new Layout(kernel.params.filter((param: Parameter) => param.kind === "variable"));
}
