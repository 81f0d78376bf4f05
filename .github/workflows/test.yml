name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  # Software Vulkan, Chrome, the other back ends' writers and the linters.
  linux:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - uses: mamba-org/setup-micromamba@v2
      - run: rustup update stable
      - run: .ci/run

  # DX12 on WARP, and Metal.
  native:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: windows-latest, backend: dx12 }
          - { os: macos-latest, backend: metal }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    env:
      WGPU_BACKEND: ${{ matrix.backend }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup update stable
      - run: cargo build --locked -p wgcl-icd -p wgcl-cli
      # The other crates' tests need a C compiler with OpenCL's loader, or a native driver.
      - run: cargo test --locked -p wgcl-shaders -p wgcl-bridge -p wgcl -p wgcl-corpus
