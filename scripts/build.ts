// `npm run build`. npm also runs it as `prepare`: after `npm ci`, before `npm pack`, and to install from git.
import { buildNativeIfPossible } from "./native/linux.js";
import { setUp } from "./setup/commands.js";
import { mendGlobalGitInstall } from "./setup/global-install.js";

await setUp(() => {
  buildNativeIfPossible();
  mendGlobalGitInstall();
});
