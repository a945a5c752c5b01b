name: Scheduled

on:
  schedule:
    - cron: '17 3 * * 1'
  workflow_dispatch:

permissions:
  contents: read

jobs:
  soak:
    runs-on: ubuntu-latest
    timeout-minutes: 300
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: '22'
          cache: npm
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - name: Let the tests make a loopback-only network
        run: sudo sysctl --write kernel.apparmor_restrict_unprivileged_userns=0
      - run: npm test -- test/faults test/carry/kill
        env:
          TEST_LONG: '1'
          TEST_SEED: ${{ github.run_number }}

  # The clients do not document how they store sessions, so a new release can break a carry.
  newest-client:
    strategy:
      fail-fast: false
      matrix:
        client:
          - '@anthropic-ai/claude-code'
          - '@earendil-works/pi-coding-agent'
          - '@google/gemini-cli'
          - '@openai/codex'
          - opencode-ai
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: '22'
          cache: npm
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - name: Let the tests make a loopback-only network
        run: sudo sysctl --write kernel.apparmor_restrict_unprivileged_userns=0
      - run: npm install --package-lock-only --save-exact "$CLIENT@latest"
        working-directory: test/tools
        env:
          CLIENT: ${{ matrix.client }}
      - run: npm test -- test/e2e
