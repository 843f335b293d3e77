// Works out which relocatable fatbins of a file were linked together. The runtime's own list of them is filled in only
// at start-up, but the strings in the section __nv_module_id tell the same:
//
//   each relocatable object adds one fatbin, and one string:  ID
//   each device link adds one string for each of its inputs:  def ID
import { groupBy } from "../support/collections.js";
import type { ByteRange } from "./byte-range.js";
import type { DeviceLink, Image } from "./interface.js";

const DEFINITION = "def ";
/** What an object that is not relocatable has in place of an ID. */
const NO_ID = "__NV_MODULE_ID";
const MAX_ID_BYTES = 16 * 1024 * 1024;

export class DeviceLinks {
  private readonly inputs: { readonly image: Image; readonly id?: string }[] = [];
  /** For each module ID, the number of the link that it went into. */
  private readonly linkOf = new Map<string, number>();
  private count = 0;
  private readonly offloaded: Image[] = [];

  /**
   * Adds those of one program, library or archive member.
   * Its linker has put the fatbins and the IDs in the same order.
   */
  add(inputs: readonly Image[], idSections: readonly ByteRange[]): void {
    const ids = idSections.flatMap((section) => this.readIds(section));
    inputs.forEach((image, at) => this.inputs.push({ image, id: ids.length === inputs.length ? ids[at] : undefined }));
  }

  /** Adds one of GCC's PTX strings. Those of a program, library or archive member are a link of their own. */
  addOffloaded(image: Image): void {
    this.offloaded.push(image);
  }

  /** Fatbins that belong to no link are grouped as one more. */
  list(): DeviceLink[] {
    const links = new Map<number | undefined, Image[]>();
    for (const { image, id } of this.inputs) {
      const link = id === undefined ? undefined : this.linkOf.get(id);
      links.set(link, [...(links.get(link) ?? []), image]);
    }
    return [
      ...Array.from(links, ([link, inputs]) => ({ inputs, isComplete: link !== undefined || this.count > 0 })),
      ...Array.from(groupBy(this.offloaded, ({ member }) => member).values(), (inputs) => ({
        inputs,
        isComplete: true,
      })),
    ];
  }

  /** Gives the objects' IDs, and notes the links. A link's strings lie back to back, so even padding ends one. */
  private readIds(section: ByteRange): string[] {
    const strings = section.peek(0, MAX_ID_BYTES).toString("latin1").split("\0");
    strings.forEach((text, at) => {
      if (!text.startsWith(DEFINITION)) return;
      if (!strings[at - 1]?.startsWith(DEFINITION)) this.count++;
      this.linkOf.set(text.slice(DEFINITION.length), this.count);
    });
    return strings.filter((text) => text !== "" && text !== NO_ID && !text.startsWith(DEFINITION));
  }
}
