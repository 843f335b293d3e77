/** The options are wrong, or this machine cannot do what they ask. The message says how to mend it. */
export class UsageError extends Error {}

/** The machine cannot compile anything, through no fault of a kernel's. */
export class BackendError extends Error {}
