// Tables, ready to paste into the docs.

export function tableRow(...cells: readonly (string | number)[]): string {
  return `| ${cells.join(" | ")} |`;
}

export function tableHead(...columns: readonly string[]): string {
  return `${tableRow(...columns)}\n${tableRow(...columns.map(() => "---"))}`;
}
