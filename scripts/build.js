// `npm run build`. npm also runs it as `prepare`: after `npm ci`, before `npm pack`, and to install from git.
import { buildNative, buildTypeScript, installNodeModules } from "./setup/build.js";
import { setUp } from "./setup/commands.js";

await setUp(() => {
  installNodeModules();
  buildTypeScript();
  buildNative("--if-possible");
});
