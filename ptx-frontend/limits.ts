// Each is far above anything in shipped PTX; docs/ptx.md lists them.

/** Of braces, and of the parts of an expression. */
export const MAX_NESTING = 200;

export const MAX_VARIABLE_BYTES = 2 ** 40;

/** Initial values are held in memory, and written to the store. */
export const MAX_INITIALIZED_BYTES = 2 ** 30;

/** Declared at once, as in `.shared .b32 word<100>`. Registers have no such limit. */
export const MAX_NUMBERED_VARIABLES = 2 ** 16;

export const MAX_ALIGNMENT = 2 ** 24;
