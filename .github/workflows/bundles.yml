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

  test:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - name: Check out the tests' samples byte for byte
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - uses: actions/setup-java@v4
        with:
          distribution: temurin
          java-version: "17"
      - if: runner.os == 'macOS'
        run: brew install php
      - run: python packaging/dev.py test

  bundle:
    needs: check
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-24.04, program: dist/hookscope/hookscope, packed: "dist/*.deb" }
          - { os: macos-latest, program: dist/Hookscope.app/Contents/MacOS/hookscope, packed: dist/Hookscope.zip }
          - { os: windows-latest, program: dist/hookscope/hookscope.exe, packed: "dist/*-setup.exe" }
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - if: runner.os == 'Windows'
        run: choco install nsis --no-progress && echo 'C:\Program Files (x86)\NSIS' >> "$GITHUB_PATH"
      - if: runner.os == 'Linux'
        run: sudo env "PATH=$PATH" python packaging/dev.py bundle
      - if: runner.os != 'Linux'
        run: python packaging/dev.py bundle
      - name: The bundle starts, and finds its profiles
        run: "'${{ matrix.program }}' vendors"
      - if: runner.os == 'Windows'
        name: The installer installs a program that starts
        shell: pwsh
        run: |
          Start-Process -Wait (Get-Item dist/*-setup.exe) /S
          & "$env:LOCALAPPDATA/Programs/Hookscope/hookscope.exe" vendors
      - if: runner.os == 'macOS'
        name: Keep the links and modes that an upload would lose
        run: ditto -c -k --keepParent dist/Hookscope.app dist/Hookscope.zip
      - uses: actions/upload-artifact@v4
        with:
          name: hookscope-${{ runner.os }}
          path: ${{ matrix.packed }}
          if-no-files-found: error
