// The applications, in the order of the page.
import type { Application } from "./application.js";
import { FAISS } from "./faiss.js";
import { FFMPEG } from "./ffmpeg.js";
import { GROMACS } from "./gromacs.js";
import { HASHCAT } from "./hashcat.js";
import { LIGHTGBM } from "./lightgbm.js";
import { LLAMA } from "./llama.js";
import { NPP } from "./npp.js";
import { NVJPEG } from "./nvjpeg.js";
import { OPENMM } from "./openmm.js";
import { XGBOOST, XGBOOST_WHEEL } from "./xgboost.js";

export const APPLICATIONS: readonly Application[] = [
  XGBOOST,
  XGBOOST_WHEEL,
  LIGHTGBM,
  FAISS,
  GROMACS,
  OPENMM,
  HASHCAT,
  FFMPEG,
  NPP,
  NVJPEG,
  LLAMA,
];
