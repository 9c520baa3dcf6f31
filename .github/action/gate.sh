#!/usr/bin/env bash
# Finds the baseline, fetches what the verdict needs, and judges the checked-out commit.
set -euo pipefail

PATH="$(cd "$RUNNER_TEMP/assetgate/bin" && pwd):$PATH"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

could_not_run() {
    cat "$work/errors" >&2
    reason=$(sed -e 's/%/%25/g' -e 's/$/%0A/' "$work/errors" | tr -d '\r\n')
    echo "::error title=assetgate::$reason"
    {
        printf '## assetgate: could not run\n\n'
        sed 's/^/    /' "$work/errors"
    } >>"$GITHUB_STEP_SUMMARY"
    exit 2
}

baseline=$(assetgate github-baseline -- "${INPUT_BASELINE:-}" 2>"$work/errors") || could_not_run
# Split on white space and never evaluated.
read -r -d '' -a arguments <<<"--rev HEAD ${baseline:+--baseline $baseline} ${INPUT_ARGUMENTS:-}" || true

config=()
for position in "${!arguments[@]}"; do
    case "${arguments[position]}" in
        --config) config=(--config "${arguments[position + 1]:-}") ;;
        --config=*) config=("${arguments[position]}") ;;
    esac
done
# Content that stays absent is a finding of its own, so the check runs either way.
assetgate lfs-fetch ${config[@]+"${config[@]}"} HEAD ${baseline:+"$baseline"} || true

status=0
assetgate check "${arguments[@]}" --format github --output "markdown=$work/summary.md" 2>"$work/errors" || status=$?
[ "$status" -le 1 ] || could_not_run
cat "$work/summary.md" >>"$GITHUB_STEP_SUMMARY"
exit "$status"
