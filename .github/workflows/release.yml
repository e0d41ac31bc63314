# A tag such as v0.2.0 builds a wheel and an archive for each platform, and attaches them to a draft release.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          - { os: ubuntu-latest, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: macos-15-intel, target: x86_64-apple-darwin }
          - { os: macos-latest, target: aarch64-apple-darwin }
          - { os: windows-latest, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          manylinux: "2_28"
          args: --release --out wheels
      - name: Try the wheel
        run: |
          pip install wheels/*.whl
          test "$(morsel --version)" = "morsel ${GITHUB_REF_NAME#v}"
          morsel outline src/lib.rs
          morsel show HEAD
      - name: Pack the binary
        run: |
          name=morsel-$GITHUB_REF_NAME-${{ matrix.target }}
          mkdir "$name" dist
          python -m zipfile --extract wheels/*.whl unpacked
          install unpacked/*.data/scripts/morsel* "$name"
          cp README.md LICENSE-* "$name"
          morsel man "$name/man"
          tar -czf "dist/$name.tar.gz" "$name"
          cp wheels/*.whl dist
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist

  release:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          path: target/dist
          merge-multiple: true
      - run: rustup update stable && cargo package --locked && cp target/package/*.crate target/dist
      - run: sha256sum -- * > ../SHA256SUMS && mv ../SHA256SUMS .
        working-directory: target/dist
      - run: gh release create "$GITHUB_REF_NAME" target/dist/* --draft --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
