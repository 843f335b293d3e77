// What sm_100 and later added to the matrix instructions: block scaling, floats of 6 and 4 bits, and matrices of bytes
// in memory. No backend lowers these, so a kernel that reaches one is refused by name.
import { form } from "../forms.js";

export default {
  mma: form("mma", "kind=kind::f8f6f4|kind::mxf8f6f4|kind::mxf4|kind::mxf4nvf4 ...", "..."),
  bytes: form("ldmatrix|stmatrix", "shape=m16n16|m8n16|m16n8 ...", "..."),
};
