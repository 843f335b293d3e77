// PTX ISA, "Special Registers".

const VECTORS = /^%(?:n?tid|n?ctaid|n?clusterid|cluster_n?ctaid)$/;
const SCALARS = new RegExp(
  `^%(?:${[
    "laneid|n?warpid|n?smid|gridid|lanemask_(?:eq|le|lt|ge|gt)",
    "is_explicit_cluster|cluster_n?ctarank",
    "clock|clock_hi|clock64|globaltimer(?:_lo|_hi)?|pm[0-7](?:_64)?",
    "envreg(?:[12]?\\d|3[01])|current_graph_exec",
    "(?:total|aggr|dynamic)_smem_size|reserved_smem_offset_(?:begin|end|cap|0|1)",
  ].join("|")})$`,
);

export function specialRegisterShape(name: string): "vector" | "scalar" | undefined {
  if (VECTORS.test(name)) return "vector";
  return SCALARS.test(name) ? "scalar" : undefined;
}
