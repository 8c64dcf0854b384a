#!/usr/bin/env bash
# Trains every network from scratch on ENH2, scaled down to about five core-minutes each.
# Arguments go to run.sh, such as --corpus and --events. The scores land in RESULTS.md.
set -euo pipefail

options=("$@")
shared="pretrain=null finetune.learning_rate=2e-3 finetune.schedule.hold=0.5
  finetune.validate_every=400 model.blocks=1 model.layers=4 model.dim=128"
# Multi-ACCDOA's sparse targets need a lower rate, and in metres the distance outweighs direction.
accdoa="output.representation=multi_accdoa output.distance_weight=0.1
  finetune.learning_rate=6e-4"
two_branches="model.widths=[16,24,32,48] model.layers=2 model.dim=96"
crnn="model.widths=[32,64,64] model.time_pools=[5,1,1] model.frequency_pools=[4,4,2] model.layers=2"

# compare TAG NETWORK STEPS SETTINGS
compare() {
  "$(dirname "$0")/../run.sh" --system mvanet_small --tag "$1" "${options[@]}" \
    --set "$shared finetune.network=$2 finetune.steps=$3 ${4:-}"
}

compare rc rc 1450
compare mvanet mvanet 950
compare early_fusion early_fusion 1400
compare rc_accdoa rc 1450 "$accdoa"
compare einv2 einv2 1300 "$accdoa $two_branches"
compare baseline baseline 1900 "$accdoa $crnn"
compare baseline_av baseline_av 1500 "$accdoa $crnn"
