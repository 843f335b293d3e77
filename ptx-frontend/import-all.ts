import { readdirSync } from "node:fs";

/** The default export of each module in a folder, by file name: a new instruction family needs no list to be edited. */
export async function importAll<T>(folder: URL): Promise<Map<string, T>> {
  const files = readdirSync(folder).filter((file) => file.endsWith(".js"));
  const load = async (file: string): Promise<[string, T]> => {
    const loaded = (await import(new URL(file, folder).href)) as { default: T };
    return [file.slice(0, -".js".length), loaded.default];
  };
  return new Map(await Promise.all(files.sort().map(load)));
}
