// What came with sm_90 and later for clusters, tensor maps, tensor memory and several GPUs. No backend lowers these, so
// their operands are parsed but not checked, and a kernel that reaches one is refused by name.
import { form } from "../forms.js";

export default {
  cluster: [
    form("mapa|getctarank|clusterlaunchcontrol", "...", "..."),
    form("barrier", "cluster ...", "..."),
    form("st|red", "async ...", "..."),
    form("cp", "async bulk multicast::cluster ...", "..."),
    form("cp", "reduce async bulk shared::cluster ...", "..."),
    form("fence", "proxy async::generic ...", "..."),
  ],
  tensorMap: [
    form("tensormap", "...", "..."),
    form("cp", "async bulk kind=tensor|cp_mask ...", "..."),
    form("fence", "proxy tensormap::generic ...", "..."),
  ],
  warpGroup: form("wgmma|setmaxnreg", "...", "..."),
  tensorMemory: form("tcgen05", "...", "..."),
  multimem: form("multimem", "...", "..."),
};
