#!/usr/bin/env bash
# Trains the models of crate/models/weights, into a folder of your choice. A model that is already
# there is kept, and an interrupted one resumes.
#
#   scripts/train-shipped.sh prover OUT
#   scripts/train-shipped.sh shelf OUT
#   scripts/train-shipped.sh codas OUT DATA    DATA holds codas/dswp and timing/DominicaCodas.csv
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
spyhop=${SPYHOP:-$root/target/release/spyhop}
data=${3:+$(cd "$3" && pwd)}
mkdir -p "${2:?name a folder for the models}"
cd "$2"

train() { [ -f "$1.safetensors" ] || "$spyhop" --backend cpu train "${@:2}" -o "$1.safetensors"; }

case $1 in
  prover) train gcd-default rows ;;
  codas)
    train wham-mini codas "${data:?name the folder of recordings}/codas/dswp" \
      --rhythms "$data/timing/DominicaCodas.csv" --split "$root/crate/audio/src/split.csv"
    ;;
  shelf)
    for format in baseline:Baseline tl:TL atl:ATL3; do
      train "${format%:*}" paper --format "${format#*:}" --size 2x4x64 --steps 1200
    done
    train tl-rlvf paper --from tl.safetensors --rlvf --steps 3500 --attempts 96 --batch 6144 --rate 0.005
    train tl-longer paper --from tl.safetensors --match-compute tl-rlvf.safetensors --seed 2
    train sumcheck sumcheck --steps 1500
    for name in baseline tl atl tl-rlvf tl-longer sumcheck; do cp $name.safetensors shelf-$name.safetensors; done
    ;;
  *) sed -n '2,/^set/s/^# \{0,1\}//p' "$root/scripts/train-shipped.sh"; exit 2 ;;
esac
