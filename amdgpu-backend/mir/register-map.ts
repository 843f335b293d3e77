import type { Register } from "../../ptx-frontend/ast.js";

/** A map for the registers of one function. It is several times as fast as a `Map`, since it goes by their `index`. */
export class RegisterMap<T> {
  private readonly keys: (Register | undefined)[] = [];
  private readonly values: (T | undefined)[] = [];
  /** Those whose index another has taken. */
  private readonly others = new Map<Register, T>();

  /** Above that of every key. */
  get unusedIndex(): number {
    return this.keys.length;
  }

  get(register: Register): T | undefined {
    const { index } = register;
    const key = index < this.keys.length ? this.keys[index] : undefined;
    if (key === register) return this.values[index];
    return key && this.others.get(register);
  }

  set(register: Register, value: T): void {
    const { keys, values } = this;
    const { index } = register;
    while (keys.length <= index) {
      keys.push(undefined);
      values.push(undefined);
    }
    if ((keys[index] ??= register) === register) values[index] = value;
    else this.others.set(register, value);
  }
}
