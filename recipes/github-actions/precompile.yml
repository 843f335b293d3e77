# Builds an application, precompiles it, and uploads it with its store. No GPU is needed.
# Set the repository variable ZLUDA_PRECOMPILE to zluda_precompile's git URL or to a tarball from `npm pack`.
name: Precompile for AMD GPUs
on: [push, pull_request]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  precompile:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 20
      - name: Install zluda_precompile
        env:
          PACKAGE: ${{ vars.ZLUDA_PRECOMPILE }}
        run: npm install --prefix "$RUNNER_TEMP/tools" "${PACKAGE:?}" && echo "$RUNNER_TEMP/tools/node_modules/.bin" >> "$GITHUB_PATH"
      - run: zluda_precompile --fetch-llvm

      - name: Build the application into app/
        run: ./build.sh app

      - name: Restore the last store, so that only changed modules are compiled
        uses: actions/cache@v4
        with:
          path: app/.zluda
          key: zluda-${{ github.sha }}
          restore-keys: zluda-
      - name: Precompile
        run: |
          zluda_precompile app --target gfx1100,gfx1201 --json > zluda-report.json
          zluda_precompile app --target gfx1100,gfx1201 --prune
          tar -cf app.tar app

      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: app
          path: |
            app.tar
            zluda-report.json
