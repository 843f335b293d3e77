// `npm run build`. npm also runs it as `prepare`: after `npm ci`, before `npm pack`, and to install from git.
import { buildNative, buildTypeScript } from "./setup/build.js";
import { setUp } from "./setup/commands.js";
import { installNodeModules, mendGlobalGitInstall } from "./setup/node-modules.js";

await setUp(() => {
  installNodeModules();
  buildTypeScript();
  buildNative("--if-possible");
  mendGlobalGitInstall();
});
