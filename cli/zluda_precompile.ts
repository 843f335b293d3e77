#!/usr/bin/env node
// The zluda_precompile command. A program waits for the resident compiler to start, so that loads nothing of the rest.
await import(`../bundles/${process.argv[2] === "--serve" ? "serve" : "main"}.js`);
