name: MATLAB

on:
  workflow_dispatch:
  pull_request:
    paths:
      - src-tauri/crates/engine/**
      - src-tauri/workers/matlab/**
      - tests/blackbox/test_matlab_engine.py
      - tests/blackbox/test_stand_in.py

permissions:
  contents: read

jobs:
  engine:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
        release: [latest]
        include:
          - os: ubuntu-22.04
            release: R2021a
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - uses: matlab-actions/setup-matlab@v2
        with:
          release: ${{ matrix.release }}
      - run: rustup update stable && cargo build --locked
      - run: python -m pip install --requirement tests/requirements.txt
      # MathWorks licenses a hosted runner only inside its run actions, so the tests start from one.
      # If the MATLAB that Functray starts gets no licence there, use a runner with one of its own.
      - uses: matlab-actions/run-command@v2
        env:
          FUNCTRAY_TEST_REAL_MATLAB: "1"
          MLM_LICENSE_TOKEN: ${{ secrets.MLM_LICENSE_TOKEN }}
        with:
          command: >-
            assert(system('python -m pytest tests/blackbox/test_matlab_engine.py tests/blackbox/test_stand_in.py -k "not flags_and_variables"') == 0)
