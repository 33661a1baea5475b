# Starts the compose stack on a trusted self-hosted runner. Copy to .github/workflows/, and replace OWNER and COMMIT.
# Add no other trigger: only someone with write access can start this one, so a fork's code never reaches the host.
name: Docker smoke test

on:
  workflow_dispatch:
    inputs:
      force:
        description: Run even if the variable LOCAL_DOCKER_SMOKE_ENABLED is not true
        type: boolean
        default: false

permissions:
  contents: read

concurrency: docker-smoke # two runs would want the same ports

jobs:
  smoke:
    if: vars.LOCAL_DOCKER_SMOKE_ENABLED == 'true' || inputs.force
    runs-on: [self-hosted, docker-local]
    timeout-minutes: 30
    defaults:
      run:
        shell: bash
    env:
      COMPOSE_PROJECT_NAME: smoke-${{ github.run_id }}-${{ github.run_attempt }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
        with:
          python-version: "3.13"
      - run: pip install 'git+https://github.com/OWNER/agentguard@COMMIT'
      - name: Verify Docker
        run: |
          docker version
          docker compose version
      - name: Offline checks
        run: agentguard doctor --artifacts-folder "$RUNNER_TEMP/smoke/offline"
      - name: Start the stack
        run: docker compose up --build --detach --wait
      - name: Live checks
        run: agentguard doctor --live --artifacts-folder "$RUNNER_TEMP/smoke/live"
      - name: Collect the summary and the logs
        if: always()
        run: |
          mkdir -p "$RUNNER_TEMP/smoke"
          cat "$RUNNER_TEMP"/smoke/*/latest.md >> "$GITHUB_STEP_SUMMARY" || true
          docker compose logs --no-color > "$RUNNER_TEMP/smoke/containers.log"
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        if: always()
        with:
          name: docker-smoke
          path: ${{ runner.temp }}/smoke
          retention-days: 7 # container logs are not redacted
      - name: Remove this run's containers, networks, volumes and images
        if: always()
        run: docker compose down --volumes --remove-orphans --rmi local
