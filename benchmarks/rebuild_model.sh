#!/usr/bin/env bash
# Trains the shipped quantile-lstm from scratch: rebuild_model.sh DATA [LAST_DAY [FILE]]
# Every fifth symbol of DATA/prices/universe is left out, for accuracy.py to score it on.
set -euo pipefail
prices=${1:?name the data folder}/prices
root=$(dirname "$0")/..
STOCKTUI_HOME=$(mktemp -d)
export STOCKTUI_HOME
trap 'rm -r "$STOCKTUI_HOME"' EXIT

files=()
while read -r symbol; do files+=("$prices/universe/$symbol.csv.gz"); done < <(
    basename -s .csv.gz "$prices"/universe/*.csv.gz | LC_ALL=C sort | awk 'NR % 5 != 1'
)
"$root/.venv/bin/stocktui" train "${files[@]}" --recipe quantile-lstm --offline \
    --earnings "$prices/earnings.csv" --end "${2:-2022-12-31}" \
    --set warm_start=false --set validation=0 --set test=0 \
    --output "${3:-$root/stocktui/assets/quantile-lstm.model}" >/dev/null
