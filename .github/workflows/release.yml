name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.x"
      - run: make wheel PYTHON=python
      # Away from the checkout, so that a file missing from the wheel shows.
      - name: Install the wheel, and check that it is the tag's version
        working-directory: ${{ runner.temp }}
        run: |
          python -m venv installed
          installed/bin/pip install --quiet "$GITHUB_WORKSPACE"/dist/*.whl
          installed/bin/dossier --version | diff - <(echo "dossier ${GITHUB_REF_NAME#v}")
          installed/bin/dossier --home store promote "A first topic"
          installed/bin/dossier --home store doctor
      - uses: actions/upload-artifact@v4
        with:
          name: wheel
          path: dist/*.whl
          if-no-files-found: error

  # A job of its own, so that no dependency's code runs with the right to write.
  publish:
    needs: build
    runs-on: ubuntu-latest
    timeout-minutes: 5
    permissions:
      contents: write
    env:
      GH_TOKEN: ${{ github.token }}
      GH_REPO: ${{ github.repository }}
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: wheel
      - name: Attach the wheel to the tag's release
        run: |
          if ! gh release view "$GITHUB_REF_NAME"; then
            gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes
          fi
          gh release upload "$GITHUB_REF_NAME" ./*.whl --clobber
