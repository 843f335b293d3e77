// Reads the images that the scanner located. Each function opens the file itself, so any process can call it, and
// throws the scanner's InputError for bad input.
import type { Image } from "../scanner/index.js";
import type { ImageDescription, PtxEntry } from "./interface.js";
export type * from "./interface.js";

/** Decompresses no fatbin entry. */
export declare function describeImage(image: Image): ImageDescription;
/** The chosen PTX as UTF-8, without byte-order mark, CR before LF, or NUL. */
export declare function readPtx(image: Image): Buffer;
/** Every PTX entry, unpacked one at a time. */
export declare function readAllPtx(image: Image): Iterable<PtxEntry>;
/** The kernels that a fatbin holds as NVIDIA machine code. Empty if it has no cubin. */
export declare function readCubinKernels(image: Image): string[];
