# Splits a large application's kernels over several runners, then joins and checks their stores.
# Set the repository variable ZLUDA_PRECOMPILE to a tarball or a git URL with a commit: all jobs need one version.
name: Precompile for AMD GPUs, in shards
on: [push]

permissions:
  contents: read

env:
  PACKAGE: ${{ vars.ZLUDA_PRECOMPILE }}
  TARGETS: gfx1030,gfx1100,gfx1201

defaults:
  run:
    shell: bash

jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - name: Build the application into app/
        run: ./build.sh app && tar -cf app.tar app
      - uses: actions/upload-artifact@v4
        with:
          name: built
          path: app.tar

  shard:
    needs: build
    runs-on: ubuntu-latest
    strategy:
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/setup-node@v5
        with:
          node-version: 20
      - name: Install zluda_precompile
        run: npm install --prefix "$RUNNER_TEMP/tools" "${PACKAGE:?}" && echo "$RUNNER_TEMP/tools/node_modules/.bin" >> "$GITHUB_PATH"
      - run: zluda_precompile --fetch-llvm
      - uses: actions/download-artifact@v5
        with:
          name: built
      - name: Precompile one shard
        env:
          SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
        run: |
          tar -xf app.tar
          zluda_precompile app --target "$TARGETS" --shard "$SHARD" --out store
      - uses: actions/upload-artifact@v4
        with:
          name: store-${{ matrix.shard }}
          path: store

  join:
    needs: shard
    runs-on: ubuntu-latest
    steps:
      - uses: actions/setup-node@v5 # Checking needs no LLVM.
        with:
          node-version: 20
      - name: Install zluda_precompile
        run: npm install --prefix "$RUNNER_TEMP/tools" "${PACKAGE:?}" && echo "$RUNNER_TEMP/tools/node_modules/.bin" >> "$GITHUB_PATH"
      - uses: actions/download-artifact@v5
        with:
          name: built
      - uses: actions/download-artifact@v5
        with:
          pattern: store-*
          path: stores
      - name: Join the stores and check that nothing is missing
        run: |
          tar -xf app.tar
          mkdir -p app/.zluda
          for store in stores/*; do cp -R "$store/." app/.zluda; done
          zluda_precompile app --target "$TARGETS" --check
          tar -cf app.tar app
      - uses: actions/upload-artifact@v4
        with:
          name: app
          path: app.tar
