name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    name: ${{ matrix.target }}, ${{ matrix.os }}, Python ${{ matrix.python }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest]
        python: ["3.11", "3.x"]
        target: [test]
        include:
          - { os: ubuntu-latest, python: "3.11", target: lint }
          - { os: ubuntu-latest, python: "3.11", target: test-lowest }
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
          check-latest: true
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - run: make client
        if: matrix.target != 'lint'
      - run: make model PYTHON=python
        if: matrix.target != 'lint'
      - run: make ${{ matrix.target }} PYTHON=python
        env:
          DOSSIER_REQUIRE_MODEL: "1"
