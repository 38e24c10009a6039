# Checks the bots in each pull request. After a merge, plays what the ladder lacks and publishes it.
# Made by `arena init --github`, and yours to edit. arena's docs/github.md explains the set-up.
name: arena

on:
  pull_request:
  push:
  workflow_dispatch:

permissions:
  contents: read

# One ladder run at a time, since each starts from the results of the last.
concurrency:
  group: arena-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

env:
  # What pip installs arena from. Forks may not get the variable: put it between the quotes too.
  ARENA_SOURCE: ${{ vars.ARENA_SOURCE || '@SOURCE@' }}

defaults:
  run:
    shell: bash

jobs:
  check:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 2 # the trial merge, and what it was merged into
          persist-credentials: false
@INSTALL@
      - name: Check the changed bots
        run: |
          changed() { git diff -z --name-only --no-renames HEAD^1 HEAD -- "$@"; }
          if [ "$(changed ':(exclude)bots/' | wc -c)" -gt 0 ]; then
            echo "::warning::This changes files outside bots/. Once merged, they run with the seed in reach."
          fi
          # Nothing that a bot prints is to be taken for a command to the runner.
          echo "::stop-commands::$(openssl rand -hex 16)"
          changed bots/ | python -I -m arena.cli.changed_bots bots >"$RUNNER_TEMP/changed"
          status=0
          while IFS= read -r -d '' bot; do
            arena check --sandbox auto -- "$bot" </dev/null || status=1
          done <"$RUNNER_TEMP/changed"
          exit "$status"

  ladder:
    if: >-
      github.event_name != 'pull_request' &&
      github.ref == format('refs/heads/{0}', github.event.repository.default_branch)
    runs-on: ubuntu-24.04
    permissions:
      contents: write # for the branch that keeps the results
    env:
      BRANCH: refs/heads/arena-results
      PLAYING_TIME: 5h # of the six hours that a job may take
    steps:
      - uses: actions/checkout@v5
        with:
          ref: ${{ github.event.repository.default_branch }} # as it is now, even in a rerun
@INSTALL@
      - name: Restore the results
        id: restore
        env:
          KEY: ${{ secrets.ARENA_RESULTS_KEY }}
        run: |
          if [ "${#KEY}" -lt 32 ]; then
            echo "::error::Set the secret ARENA_RESULTS_KEY to 32 or more random characters, and keep a copy."
            exit 1
          fi
          mkdir "$RUNNER_TEMP/results"
          git ls-remote origin "$BRANCH" >"$RUNNER_TEMP/listed"
          if [ ! -s "$RUNNER_TEMP/listed" ]; then
            echo "::notice::There is no branch $BRANCH, so a new ladder begins."
            exit 0
          fi
          git fetch --quiet --depth 1 origin "$BRANCH"
          git rev-parse FETCH_HEAD >"$RUNNER_TEMP/restored"
          if ! git archive FETCH_HEAD | tar -xO |
            gpg --batch --quiet --no-autostart --no-symkey-cache --pinentry-mode loopback --passphrase-fd 3 \
              --output "$RUNNER_TEMP/results.tar" --decrypt 3<<<"$KEY"; then
            echo "::error::The results do not decrypt. Put the old ARENA_RESULTS_KEY back, or delete $BRANCH to begin a new ladder."
            exit 1
          fi
          tar -xf "$RUNNER_TEMP/results.tar" -C "$RUNNER_TEMP/results"

      - name: Extend the ladder
        run: |
          status=0
          # What it prints names the bots, and this job's log may be public.
          timeout --foreground --signal INT "$PLAYING_TIME" \
            arena tournament bots --sandbox auto --results "$RUNNER_TEMP/results" \
            >"$RUNNER_TEMP/results/ladder.log" 2>&1 || status=$?
          if [ "$status" -eq 124 ]; then
            echo "::warning::Time ran out with games left to play. Run the workflow again to go on."
          elif [ "$status" -ne 0 ]; then
            echo "::error::The tournament failed. If its log is not shown below, read ladder.log in the encrypted results."
            exit "$status"
          fi

      - name: Write the site
        run: arena publish "$RUNNER_TEMP/site" --results "$RUNNER_TEMP/results"

      - name: Show what was played, unless the site is anonymous
        if: ${{ !cancelled() && steps.restore.outcome == 'success' }}
        run: |
          cd "$RUNNER_TEMP"
          # Until a site has been written, nobody knows whether it will be anonymous.
          if [[ ! -e results/pseudonyms.json && (-d site || -s restored) ]]; then
            resume=$(openssl rand -hex 16)
            echo "::stop-commands::$resume"
            cat results/ladder.log
            echo "::$resume::"
          fi

      # The results hold the seed, and anyone may read a branch, a cache or an artifact.
      - name: Keep the results, encrypted
        if: ${{ !cancelled() && steps.restore.outcome == 'success' }}
        env:
          KEY: ${{ secrets.ARENA_RESULTS_KEY }}
        run: |
          mkdir "$RUNNER_TEMP/sealed"
          # In parts, since GitHub refuses a file of over 100 MB.
          tar -c -C "$RUNNER_TEMP/results" . |
            gpg --batch --quiet --no-autostart --no-symkey-cache --pinentry-mode loopback --passphrase-fd 3 \
              --symmetric --cipher-algo AES256 --s2k-count 65011712 3<<<"$KEY" |
            split --bytes 45M - "$RUNNER_TEMP/sealed/results.tar.gpg."
          tree=$(for part in "$RUNNER_TEMP"/sealed/*; do
            blob=$(git hash-object -w --no-filters "$part") || exit
            printf '100644 blob %s\t%s\n' "$blob" "${part##*/}"
          done | git mktree)
          # One commit with no parent, so that the repository does not grow with each run.
          commit=$(git -c user.name=arena -c user.email=arena@invalid commit-tree -m Results "$tree")
          touch "$RUNNER_TEMP/restored"
          git push --quiet --force-with-lease="$BRANCH:$(cat "$RUNNER_TEMP/restored")" origin "$commit:$BRANCH"

      - uses: actions/upload-pages-artifact@v5
        with:
          path: ${{ runner.temp }}/site

  deploy:
    needs: ladder
    runs-on: ubuntu-24.04
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.pages.outputs.page_url }}
    steps:
      - id: pages
        uses: actions/deploy-pages@v5
