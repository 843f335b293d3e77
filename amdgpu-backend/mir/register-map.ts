import type { Register } from "../../ptx-frontend/ast.js";

/** A map for the registers of one function. It is several times as fast as a `Map`, since it goes by their `index`. */
export class RegisterMap<T> {
  /** Above that of every key. */
  unusedIndex = 0;
  private keys: (Register | undefined)[] = [];
  private values: (T | undefined)[] = [];
  /** Those whose index another has taken. */
  private readonly others = new Map<Register, T>();

  /** It makes room for `expected` indices at once, since growing by steps takes three times the memory. */
  constructor(private readonly expected = 0) {}

  get(register: Register): T | undefined {
    const { index } = register;
    const key = index < this.keys.length ? this.keys[index] : undefined;
    if (key === register) return this.values[index];
    return key && this.others.get(register);
  }

  set(register: Register, value: T): void {
    const { index } = register;
    if (index >= this.keys.length) this.grow(index < this.expected ? this.expected : 2 * index + 1);
    if (index >= this.unusedIndex) this.unusedIndex = index + 1;
    if ((this.keys[index] ??= register) === register) this.values[index] = value;
    else this.others.set(register, value);
  }

  forEach(visit: (value: T) => void): void {
    for (let index = 0; index < this.unusedIndex; index++) if (this.keys[index]) visit(this.values[index] as T);
    for (const value of this.others.values()) visit(value);
  }

  private grow(length: number): void {
    this.keys = lengthened(this.keys, length);
    this.values = lengthened(this.values, length);
  }
}

function lengthened<T>(array: readonly T[], length: number): (T | undefined)[] {
  const more = new Array<T | undefined>(length - array.length);
  return array.length === 0 ? more : (array as (T | undefined)[]).concat(more);
}
