name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-latest
    # The tests want Debian's Chromium, and Ubuntu has it only as a snap.
    container:
      image: node:22-bookworm
      # An ordinary container may not make the namespaces that the sandbox needs. .ci/run installs its programs.
      options: --init --privileged
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: .ci/run
