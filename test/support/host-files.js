// Builders of the files that hold device code. `sections` is a list of `[name, bytes]`.
import { Blob, concat, pack, packAs, padded, patched } from "./bytes.js";

const SHT = { progbits: 1, symtab: 2, strtab: 3, dynamic: 6, dynsym: 11 };
const BASE_ADDRESS = 0x40000;

/** `symbols` are `{ name, info, other }`, and `imports` are names. `extended` puts the section count where a file of 65,280 sections has it. */
export function elf(options = {}) {
  const { bits = 64, order = "little", sections = [], needed = [], soname, symbols } = options;
  const { imports = [], machine = bits === 64 ? 62 : 3, sectionTable = true, extended = false } = options;
  const word = bits / 8;
  const fields = (...list) => packAs(order, list);
  const words = (...values) => fields(...values.map((value) => [word, value]));
  const [headerSize, programSize, sectionSize] = bits === 64 ? [64, 56, 64] : [52, 32, 40];

  const file = new Blob(Buffer.alloc(headerSize + 2 * programSize));
  const names = new Blob("\0");
  const table = [Buffer.alloc(sectionSize)];
  const addSection = (name, type, content, link = 0) => {
    const nameOffset = names.addString(name);
    const bytes = Buffer.from(content ?? names.bytes);
    const offset = file.add(bytes, 8);
    const place = words(0, BASE_ADDRESS + offset, offset, bytes.length);
    table.push(concat(fields([4, nameOffset], [4, type]), place, fields([4, link], [4, 0]), words(8, 0)));
    return offset;
  };

  const strings = new Blob("\0");
  const tags = [...needed.map((name) => [1, name]), ...(soname ? [[14, soname]] : [])].map(([tag, name]) =>
    words(tag, strings.addString(name)),
  );
  const symbol = ({ name, info, other = 0, section = 1 }) => {
    const [nameField, kind] = [fields([4, strings.addString(name)]), fields([1, info], [1, other], [2, section])];
    return bits === 64 ? concat(nameField, kind, words(0, 0)) : concat(nameField, words(0, 0), kind);
  };
  const symbolEntries = symbols?.map(symbol);
  const importEntries = imports.map((name) => symbol({ name, info: 0x12, section: 0 }));
  const stringsAddress = BASE_ADDRESS + addSection(".strtab", SHT.strtab, strings.bytes);
  const dynamic = concat(...tags, words(5, stringsAddress, 10, strings.bytes.length, 0, 0));
  const dynamicOffset = addSection(".dynamic", SHT.dynamic, dynamic, 1);
  if (symbolEntries) addSection(".symtab", SHT.symtab, concat(...symbolEntries), 1);
  if (imports.length > 0) addSection(".dynsym", SHT.dynsym, concat(...importEntries), 1);
  for (const [name, content] of sections) addSection(name, SHT.progbits, content);
  const loaded = file.bytes.length;
  addSection(".shstrtab", SHT.strtab);

  if (extended) {
    table[0] = concat(fields([8, 0]), words(0, 0, 0, table.length), fields([4, table.length - 1], [4, 0]), words(0, 0));
  }
  const tableOffset = sectionTable ? file.add(concat(...table), 8) : 0;
  const [count, namesIndex] = !sectionTable ? [0, 0] : extended ? [0, 0xffff] : [table.length, table.length - 1];
  const program = (type, offset, size) => {
    const place = words(offset, BASE_ADDRESS + offset, 0, size, size);
    return bits === 64 ? concat(fields([4, type], [4, 4]), place, words(8)) : concat(words(type), place, words(4, 8));
  };
  concat(
    padded([0x7f, ...Buffer.from("ELF"), word / 4, order === "big" ? 2 : 1, 1], 16),
    fields([2, 3], [2, machine], [4, 1]),
    words(0, headerSize, tableOffset),
    fields([4, 0], ...[headerSize, programSize, 2, sectionSize, count, namesIndex].map((value) => [2, value])),
    program(1, 0, loaded),
    program(2, dynamicOffset, dynamic.length),
  ).copy(file.bytes);
  return file.bytes;
}

/** NVIDIA machine code, as far as its symbols go. */
export function cubin(kernels, deviceFunctions = []) {
  const symbol = (other) => (name) => ({ name, info: 0x12, other });
  return elf({ machine: 190, symbols: [...deviceFunctions.map(symbol(0)), ...kernels.map(symbol(0x10))] });
}

/** An import is a library's name, or a list of that and its functions. `overlay` follows the last section, as a signature does. */
export function pe({ bits = 64, sections = [], imports = [], delayImports = [], name, overlay = "" } = {}) {
  const [linkageAddress, fileAlignment, headersSize] = [0x1000, 512, 1024];
  const linkage = new Blob();
  const directories = Array.from({ length: 16 }, () => 0);
  const addTable = (directory, libraries, entrySize, nameField) => {
    if (libraries.length === 0) return;
    const entries = libraries.map((each) => {
      const [library, ...functions] = [each].flat();
      const list = functions.map((text) => [bits / 8, linkageAddress + linkage.addString(`\0\0${text}`)]);
      const entry = patched(Buffer.alloc(entrySize), nameField, 4, linkageAddress + linkage.addString(library));
      return list.length > 0 ? patched(entry, 16, 4, linkageAddress + linkage.add(pack(...list, [8, 0]), 8)) : entry;
    });
    directories[directory] = linkageAddress + linkage.add(concat(...entries, Buffer.alloc(entrySize)), 4);
  };
  addTable(0, name ? [name] : [], 40, 12);
  addTable(1, imports, 20, 12);
  addTable(13, delayImports, 32, 4);

  const file = new Blob(Buffer.alloc(headersSize));
  const table = [[".rdata", concat(linkage.bytes, "\0")], ...sections].map(([sectionName, content]) => {
    const raw = padded(content, fileAlignment);
    const offset = file.add(raw);
    const address = linkageAddress + 8 * (offset - headersSize);
    return sectionHeader(sectionName.slice(0, 8), Buffer.from(content).length, address, raw.length, offset);
  });
  const optional = concat(
    padded(pack([2, bits === 64 ? 0x20b : 0x10b]), bits === 64 ? 108 : 92),
    pack([4, directories.length], ...directories.map((address) => [8, address])),
  );
  const header = coffHeader(bits, table.length, 0, optional.length);
  concat(padded("MZ", 60), pack([4, 64]), "PE\0\0", header, optional, ...table).copy(file.bytes);
  return concat(file.bytes, overlay);
}

/** `big` is the layout of MSVC's /bigobj. */
export function coff({ bits = 64, sections = [], big = false } = {}) {
  const file = new Blob(Buffer.alloc((big ? 56 : 20) + 40 * sections.length));
  const strings = new Blob(Buffer.alloc(4));
  const table = sections.map(([name, content]) => {
    const field = name.length > 8 ? `/${strings.addString(name)}` : name;
    return sectionHeader(field, 0, 0, Buffer.from(content).length, file.add(content));
  });
  strings.bytes.writeUInt32LE(strings.bytes.length);
  const symbols = file.add(strings.bytes);
  const bigHeader = concat(
    pack([2, 0], [2, 0xffff], [2, 2], [2, 0x8664], [4, 0]),
    padded(Buffer.from("c7a1bad1eebaa94baf20faf66aa4dcb8", "hex"), 32),
    pack([4, table.length], [4, symbols], [4, 0]),
  );
  concat(big ? bigHeader : coffHeader(bits, table.length, symbols, 0), ...table).copy(file.bytes);
  return file.bytes;
}

/** `members` is a list of `[name, bytes]`; `dialect` is `gnu`, `bsd` or `microsoft`. */
export function archive(members, dialect = "gnu") {
  const member = (field, content) => {
    const size = String(Buffer.from(content).length);
    return padded(concat(field.padEnd(16), "0".padEnd(32), size.padEnd(10), "`\n", content), 2, "\n");
  };
  if (dialect === "bsd") {
    const named = members.map(([name, content]) => member(`#1/${Buffer.byteLength(name)}`, concat(name, content)));
    return concat("!<arch>\n", ...named);
  }
  const longNames = new Blob();
  const fieldOf = (name) =>
    /^[\w.]{1,15}$/.test(name) ? `${name}/` : `/${longNames.add(name + (dialect === "gnu" ? "/\n" : "\0"))}`;
  const named = members.map(([name, content]) => member(fieldOf(name), content));
  return concat("!<arch>\n", member("/", Buffer.alloc(4)), member("//", longNames.bytes), ...named);
}

function coffHeader(bits, sections, symbols, optionalSize) {
  return pack(
    [2, bits === 64 ? 0x8664 : 0x14c],
    [2, sections],
    [4, 0],
    [4, symbols],
    [4, 0],
    [2, optionalSize],
    [2, 0],
  );
}

function sectionHeader(name, virtualSize, address, rawSize, offset) {
  return padded(concat(padded(name, 8), pack([4, virtualSize], [4, address], [4, rawSize], [4, offset])), 40);
}
