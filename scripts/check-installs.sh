#!/usr/bin/env bash
# Installs the last commit in each way that users do, outside the source, and checks that each draws its plots.
# It needs Python 3 and the packages' registries. With --debug, it is much quicker.
# usage: check-installs.sh [--debug]
set -euo pipefail
source=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
# The three builds share what they can.
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$work/target}
git clone -q "$source" "$work/source"
cd "$work"

try() {
  "$source/scripts/try-install.sh" "$2" >/dev/null 2>"$work/try.log" || { cat "$work/try.log" >&2; exit 1; }
  echo "ok: $1"
}

cargo install -q --locked "$@" --git "file://$work/source" --root from-git straggler
try "cargo install from a git URL" from-git/bin/straggler

(cd source && cargo package -q --locked --no-verify --workspace --exclude straggler-python --exclude straggler-web)
mkdir crates
for crate in "$CARGO_TARGET_DIR"/package/*.crate; do tar -xzf "$crate" -C crates; done
for folder in crates/*; do
  for licence in LICENSE-MIT LICENSE-APACHE; do cmp "source/$licence" "$folder/$licence"; done
done
# A registry would supply the other crates. Here their unpacked packages do.
patches=()
for folder in crates/straggler-[a-z]*; do
  name=$(basename "${folder%-*}")
  patches+=(--config "patch.crates-io.$name.path='$work/$folder'")
done
cargo install -q "$@" "${patches[@]}" --path crates/straggler-[0-9]* --root from-crates
try "cargo install from the packaged crates" from-crates/bin/straggler

python3 -m venv python
MATURIN_PEP517_ARGS="--locked${1:+ --profile dev}" python/bin/pip wheel -q --no-deps --wheel-dir wheels ./source
rm -rf source
python/bin/pip install -q wheels/*.whl
try "pip install of the wheel" python/bin/straggler
