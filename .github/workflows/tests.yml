name: Tests

on: [push, pull_request]

permissions:
  contents: read

jobs:
  tests:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
        python: ["3.11", "3.14"]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - run: python -m pip install -e ".[test]"
      - run: python -m pytest

  checks:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: sudo apt-get update && grep -v '^#' .ci/debian-packages | xargs sudo apt-get install -y
      - run: bash .ci/run

  # On Pyodide's own distribution. `.ci/run` can only build stand-ins for it, and only on Debian.
  browser:
    runs-on: ubuntu-latest
    env:
      TILEWRIGHT_TEST_RUNTIME: ${{ github.workspace }}/build/pyodide
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: actions/setup-node@v4
        with:
          node-version: "22"
      - run: python -m pip install -e ".[test,release]" playwright
      - name: Get Pyodide, and the msgspec that replaces its own
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          read -r version abi < <(python -c 'from tilewright.web.runtime import *; print(VERSION, ABI)')
          gh release download "$version" --repo pyodide/pyodide --pattern "pyodide-$version.tar.bz2" --dir build
          tar -xf "build/pyodide-$version.tar.bz2" -C build
          python -m pip download --no-deps --only-binary :all: --python-version 3.14 \
            --platform "pyemscripten_${abi}_wasm32" --dest build/pyodide msgspec==0.23.0
      # Without these the tests would skip.
      - run: google-chrome --version && python -c 'import playwright'
      - run: python -m pytest -m "" tests/wasm tests/web
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: screenshots
          path: build/screenshots

  lowest:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: python -m pip install uv
      - run: bash .ci/lowest

  wheels:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: python -m pip install ".[release]"
      - run: python -m tools.wheels
      - uses: actions/upload-artifact@v4
        with:
          name: dist
          path: dist
