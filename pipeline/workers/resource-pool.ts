/** Lends each of a fixed set of resources to one user at a time, first come, first served. */
export class ResourcePool<T> {
  readonly all: readonly T[];
  private readonly free: T[];
  private readonly waiting: ((resource: T) => void)[] = [];

  constructor(size: number, create: (index: number) => T) {
    this.all = Array.from({ length: size }, (_, index) => create(index));
    this.free = this.all.toReversed();
  }

  /** Waits for a free resource, and holds it until `use` settles. Of several, it takes `preferred` or the last used. */
  async lend<R>(use: (resource: T) => Promise<R>, preferred?: T): Promise<R> {
    const index = this.free.findIndex((each) => each === preferred);
    const resource = this.free.splice(index, 1)[0] ?? (await new Promise<T>((resolve) => this.waiting.push(resolve)));
    try {
      return await use(resource);
    } finally {
      const next = this.waiting.shift();
      if (next) next(resource);
      else this.free.push(resource);
    }
  }
}
