import { readdirSync } from "node:fs";
import { test } from "uvu";
import * as assert from "uvu/assert";
import { actionlint, recipe, shell } from "./support.js";

test("the GitHub Actions examples pass actionlint", () => {
  const cwd = recipe("github-actions");
  assert.match(shell([actionlint(), "-verbose", ...readdirSync(cwd)], { cwd }), "Found 0 errors in 2 files");
});

test.run();
