#!/usr/bin/env bash
# Reruns the study of safe shared control with simulated participants, under no assistance, the paper's method and the
# filter. Then clones the first of them, a novice, from its 10 assisted trials in each scene, and tries the policies.
# It needs a running server and `understudy` on the PATH; scripts/rerun-study provides both.
#
#   rerun-paper.sh FOLDER_FOR_PLOTS [PARTICIPANTS] [EPISODES]
set -euo pipefail
out=${1:?name a folder for the plots}
participants=${2:-20}
episodes=${3:-200}
mkdir -p "$out"

understudy studies dry-run "$(dirname "$0")/three-methods.yaml" --participants "$participants" \
  --record simulated --recorded 1 --replace --plot "$out/study.svg" --figure all

# clone SCENE SUFFIX OPTION...: its report is kept beside its plots, and shown only if it fails.
clone() {
  local name=$1-$2
  understudy clone "simulated-$1-filter" --scene "$1" --name "$name" --episodes "$episodes" "${@:3}" \
    --plot "$out/$name.svg" --figure all &>"$out/$name.txt" || {
    cat "$out/$name.txt" >&2
    return 1
  }
}

clones=()
for scene in lander-moving lander-gap lander-open; do
  clone "$scene" supervised --supervised &
  clones+=($!)
  clone "$scene" clone &
  clones+=($!)
  clone "$scene" plain --plain &
  clones+=($!)
done
for process in "${clones[@]}"; do wait "$process"; done

printf '\nPolicies cloned from one simulated novice, each tried in %s episodes on fresh seeds\n' "$episodes"
understudy policies list | grep -E '^(name|lander-(open|moving|gap)-(plain|clone|supervised)) '
printf '\nThe plots, and the report on each policy, are in %s\n' "$out"
