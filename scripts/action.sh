#!/usr/bin/env bash
# The Check step of action.yml, which sets the variables. It checks once and renders the other formats from the JSON.
set -euo pipefail

refuse() {
    echo "::error title=agentguard::$1"
    exit 2
}

options=("--select=$SELECT" "--ignore=$IGNORE")
case "$STRICT" in
    true) options+=(--strict) ;;
    false) ;;
    *) refuse "The input strict must be true or false." ;;
esac

if [ "$RANGE" = auto ]; then
    RANGE=${BASE_COMMIT:+$BASE_COMMIT..$HEAD_COMMIT}
fi
if [ "${RANGE:-none}" != none ]; then
    if [ "$(git -C "$TARGET" rev-parse --is-shallow-repository 2>/dev/null)" = true ]; then
        refuse "The clone is shallow, so commits would be missed. Give actions/checkout the input fetch-depth: 0."
    fi
    options+=("--range=$RANGE")
fi

folder=$(mktemp -d "$RUNNER_TEMP/agentguard.XXXXXX")
status=0
"$AGENTGUARD" check "${options[@]}" --format github --artifacts-folder "$folder" -- "$TARGET" || status=$?
[ "$status" -le 1 ] || exit "$status"

cat "$folder/latest.md" >> "$GITHUB_STEP_SUMMARY"
for format in sarif html; do
    "$AGENTGUARD" report "$folder/latest.json" --format "$format" --output "$folder/latest.$format" || [ $? -eq 1 ]
done
{
    echo "folder=$folder"
    echo "checkout=$(git -C "$TARGET" rev-parse --show-toplevel 2>/dev/null || echo "$GITHUB_WORKSPACE")"
} >> "$GITHUB_OUTPUT"
exit "$status"
