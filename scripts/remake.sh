#!/usr/bin/env bash
# Remakes what is generated and kept in git: results/, the parameter reference and the tutorial's pictures.
# usage: remake.sh [PROGRAM]    by default, a fresh release build
set -euo pipefail
cd "$(dirname "$0")/.."
straggler=${1:-target/release/straggler}
(($#)) || cargo build --release --locked --quiet
# A pull brings new manifests and leaves the files that git ignores, which a run would then refuse to replace.
rm -rf results/{compare,heavy-tail,delay-shift,quantile,sparse,tail-weight,keyed,slow-sink,catching-up,five-families-explain}
"$straggler" run scenarios/{compare,heavy-tail,delay-shift,quantile,sparse,tail-weight,keyed,slow-sink,catching-up}.toml >/dev/null
"$straggler" explain scenarios/five-families.toml >/dev/null
{
  printf '# Parameters\n\n`straggler handlers` prints this list. [Handlers](handlers.md) has the rules.\n'
  "$straggler" handlers --markdown
} >docs/parameters.md

# The tutorial's pictures.
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
"$straggler" explain docs/tutorial/sales.toml --out "$scratch/sales" >/dev/null
"$straggler" new >"$scratch/my.toml"
"$straggler" run "$scratch/my.toml" --out "$scratch/my" >/dev/null
cp "$scratch/sales/explain.svg" docs/tutorial/watermark.svg
cp "$scratch/sales/lanes.svg" "$scratch/my/tradeoff.svg" results/compare/timeline.svg docs/tutorial/
