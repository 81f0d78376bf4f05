name: Release

# A tag makes a draft release and updates the site. A run by hand only builds the files.
on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  # The wheel and the archive for each system, and the .deb.
  native:
    strategy:
      fail-fast: false
      matrix:
        # The oldest Ubuntu, since the files need the glibc that they were linked to.
        os: [ubuntu-22.04, ubuntu-22.04-arm, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      # Windows would give the shell scripts its own line ends.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: rustup update stable
      - run: packaging/wheel dist
      - run: packaging/dist target/release dist
      - name: Install the wheel, and translate a kernel with it
        run: |
          python -m pip install dist/*.whl
          wgcl translate demos/kernels/add.cl | grep '@compute'
      - name: Check that the tag is the version
        if: github.ref_type == 'tag'
        run: test "$(wgcl --version)" = "wgcl ${GITHUB_REF_NAME#v}"
      - uses: actions/upload-artifact@v4
        with:
          name: dist-${{ matrix.os }}
          path: dist
          if-no-files-found: error

  # The npm package and the playground.
  web:
    runs-on: ubuntu-latest
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: rustup update stable
      - run: make dist-web DIST=dist
      - name: Check that the tag is the version
        if: github.ref_type == 'tag'
        run: test -f "dist/wgcl-${GITHUB_REF_NAME#v}.tgz"
      - uses: actions/upload-artifact@v4
        with:
          name: dist-web
          path: dist
          if-no-files-found: error
      - uses: actions/upload-pages-artifact@v3
        with:
          path: demos/playground/dist

  release:
    if: github.ref_type == 'tag'
    needs: [native, web]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          pattern: dist-*
          merge-multiple: true
      - run: |
          sha256sum -- wgcl* >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --verify-tag --generate-notes -- *
        env:
          GH_TOKEN: ${{ github.token }}

  site:
    if: github.ref_type == 'tag'
    needs: [native, web]
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@v4
