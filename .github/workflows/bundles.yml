name: Bundles

on:
  workflow_dispatch:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: sudo env "PATH=$PATH" bash .ci/run

  bundle:
    needs: check
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-24.04, program: dist/hookscope/hookscope, packed: "dist/*.deb" }
          - { os: macos-latest, program: dist/Hookscope.app/Contents/MacOS/hookscope, packed: dist/Hookscope.zip }
          - { os: windows-latest, program: dist/hookscope/hookscope.exe, packed: dist/hookscope }
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - if: runner.os == 'Linux'
        run: sudo env "PATH=$PATH" python packaging/dev.py bundle
      - if: runner.os != 'Linux'
        run: python packaging/dev.py bundle
      - name: The bundle starts, and finds its profiles
        run: "'${{ matrix.program }}' vendors"
      - if: runner.os == 'macOS'
        name: Keep the links and modes that an upload would lose
        run: ditto -c -k --keepParent dist/Hookscope.app dist/Hookscope.zip
      - uses: actions/upload-artifact@v4
        with:
          name: hookscope-${{ runner.os }}
          path: ${{ matrix.packed }}
          if-no-files-found: error
