import fs from "node:fs";

/** Writes a generated file of the repository; with `check`, fails instead if it would change. */
export function writeGenerated(name, text, check) {
  const file = new URL(`../${name}`, import.meta.url);
  if (fs.existsSync(file) && fs.readFileSync(file, "utf8") === text) return;
  if (!check) return fs.writeFileSync(file, text);
  console.error(`${name} is out of date: run this command without --check`);
  process.exitCode = 1;
}
