#!/usr/bin/env bash
# Makes the reports behind docs/evaluation-results.md.
#
#   scripts/evaluate-shipped.sh gcd OUT
#   scripts/evaluate-shipped.sh sound OUT DATA    DATA holds codas/dswp, other-mammals, timing and wham-generated
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
spyhop=${SPYHOP:-$root/target/release/spyhop}
mkdir -p "${2:?name a folder for the reports}"
out=$(cd "$2" && pwd)

# Exit status 2 is a refusal, which is a result too.
report() {
  local name=$1
  shift
  echo "== $name"
  "$spyhop" "$@" --report "$out/$name.json" 2>&1 || [ $? = 2 ]
}

if [ "$1" = gcd ]; then
  for model in default baseline tl tl-rlvf tl-longer atl; do
    report "$model" eval gcd --model "$model" --trials 2000
  done
  report default-uniform eval gcd --spread uniform --max 1000000 --trials 2000
  exit
fi

data=$(cd "${3:?name the folder of recordings}" && pwd)
codas=$data/codas/dswp
# The clips that WhAM-mini was neither trained nor tuned on, by their own name or their group's.
mkdir -p "$out/test"
awk -F, '{ sub(/\r/, "") } NR == FNR { part[$1] = $2; next } part[$1] == "test" || part[$2] == "test" { print $1 }' \
  "$root/crate/audio/src/split.csv" "$codas/labels.csv" | while read -r file; do ln -sf "$codas/$file" "$out/test/"; done
# Detection: 0.45 s before each annotated coda, against the 0.45 s that follow.
awk -F, 'NR == 1 { print "file,group,label,start_s,end_s"; next }
  { print $1 "," $2 ",before,0,0.45"; print $1 "," $2 ",coda,0.45,0.9" }' "$codas/labels.csv" >"$out/detection.csv"
awk -F, '{ sub(/\r/, "") } NR == FNR { vowel[$1] = $6; next } { print $1 "," $2 "," (FNR == 1 ? "label" : vowel[$6]) }' \
  "$data/timing/codamd.csv" "$codas/labels.csv" >"$out/vowel.csv"

report variations eval codas "$out/test"
report from-nothing eval codas "$out/test" --from-nothing
report wham-generated eval codas "$out/test" --generated "$data/wham-generated"
report wham-generated-fad fad "$out/test" "$data/wham-generated"
report translation eval translation "$out/test" "$data/other-mammals"/{watkins,sanctsound}
report embeddings eval embeddings "$out/test"
probe() { report "$1" eval probe "$out/test" "${@:2}"; }
probe rhythm --labels "$codas/labels.csv" --label coda_type --classes 5
probe rhythm-fixed --labels "$codas/labels.csv" --label coda_type --classes 5 --embedding rhythm
probe detection --labels "$out/detection.csv"
probe unit --labels "$codas/labels.csv" --label unit
probe vowel --labels "$out/vowel.csv"
