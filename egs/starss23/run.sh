#!/usr/bin/env bash
# From STARSS23 to a trained and scored system. Run it again at any time: only stale work is redone.
set -euo pipefail

help_message="Usage: $0 [options]
  --stage N, --stop-stage N   the stages to run (default: 0 to 8)
  --system NAME               conf/NAME.yaml
  --set 'KEY=VALUE ...'       override keys of that file, as in 'seed=1 finetune.steps=5000'
  --tag NAME                  write exp/SYSTEM_NAME
  --corpus DIR                recordings and labels, in STARSS's layout or a plain one
  --events DIR                sounds to simulate from, a sub-folder a class
  --rirs DIR                  measured rooms to simulate in
  --pictures DIR              stills or clips to show simulated sources by, a sub-folder a class
  --synthetic DIR             a ready-made set, such as SpatialScaper's output
                              (these five default to db.sh, or else to what the system's YAML says)
  --smoke true                a few seconds of data and a few steps; writes exp/SYSTEM_smoke
  --nj N                      tasks in each array (default: this machine's cores, 16 at most)
  --ngpu N, --num-nodes N     train on N GPUs of each of N nodes (default: 1 and 1)"

# Another recipe can source this file from its own run.sh, to run these stages in its own folder.
typed_in=$PWD
cd "$(dirname "$0")"
seld_programs=  # the path.sh of a recipe outside a checkout says where seld is installed
. ./path.sh
. ./cmd.sh
corpus="" events="" rirs="" pictures="" synthetic=""
. ./db.sh

stage=0
stop_stage=8
system=mvanet
set=
tag=
smoke=false
ngpu=1
num_nodes=1
nj=$(getconf _NPROCESSORS_ONLN)
nj=$((nj < 16 ? nj : 16))
# shellcheck source=../../utils/parse_options.sh
. "$SELD_ROOT/utils/parse_options.sh"

fail() {
  echo "$0: $1" >&2
  exit 1
}
[ $# -eq 0 ] || fail "unexpected argument '$1'; see --help"
[[ $stage =~ ^[0-8]$ && $stop_stage =~ ^[0-9]+$ && $stage -le $stop_stage ]] ||
  fail "--stage and --stop-stage take stages from 0 to 8, the first no later than the second"
for count in nj ngpu num_nodes; do
  [[ ${!count} =~ ^[1-9][0-9]*$ ]] ||
    fail "--${count//_/-} takes a whole number of at least 1, not '${!count}'"
done
for cmd in "$train_cmd" "$cuda_cmd" "$decode_cmd"; do
  command -v "${cmd%% *}" >/dev/null || fail "cmd.sh names ${cmd%% *}, which is not on the PATH"
done

[ -n "$seld_programs" ] || "$SELD_ROOT/tools/install.sh"
options=(--system="$system" --tag="$tag" --set="$set" --smoke="$smoke" --stage="$stage"
  --corpus="$corpus" --events="$events" --rirs="$rirs" --pictures="$pictures"
  --synthetic="$synthetic" --typed-in="$typed_in")
exp=$(seld configure "${options[@]}")
mkdir -p "$exp"
exec 9>"$exp/.lock"  # held to the end, so that no second run changes this one's settings
seld configure "${options[@]}" --lock 9

# begin N TITLE: whether to run stage N.
current=
begin() {
  end_stage
  [ "$stage" -le "$1" ] && [ "$1" -le "$stop_stage" ] || return 1
  current=$1 SECONDS=0
  printf '\n== Stage %s: %s\n' "$1" "$2" >&2
}
end_stage() {
  [ -z "$current" ] || echo "Stage $current took $SECONDS s" >&2
  current=
}
trap '[ $? -eq 0 ] || echo "Stage $current did not finish. What was complete is kept." >&2' EXIT

# here STEP runs on this machine. job, array and train go through a launcher, if there is work for it.
here() { seld stage "$1" "$exp"; }
job() { launch "$1" "$2" "$exp/log/$2.log" seld stage "$2" "$exp"; }
array() { launch "$1" "$2" "JOB=1:$nj" "$exp/log/$2.JOB.log" seld stage "$2" "$exp" --job JOB "$nj"; }
train() {
  local cmd=$cuda_cmd tasks=("$exp/log/$1.log")
  [[ $ngpu = 1 || "$cmd " = *"--gpu 0 "* ]] || cmd+=" --gpu $ngpu"
  [[ $ngpu = 1 || $cmd = *run.pl* ]] || cmd+=" --num-threads $((2 * ngpu))"
  [ "$num_nodes" = 1 ] || tasks=("JOB=1:$num_nodes" "$exp/log/$1.JOB.log")
  launch "$cmd" "$1" "${tasks[@]}" seld stage "$1" "$exp" --processes "$ngpu" \
    --job "$([ "$num_nodes" = 1 ] && echo 1 || echo JOB)" "$num_nodes" --launch "$$-$RANDOM"
}
launch() {
  local work_is_left
  work_is_left=$(seld stage "$2" "$exp" --ask)
  # shellcheck disable=SC2086  # a launcher comes with its options
  if $work_is_left; then seld follow $1 "${@:3}"; else echo "$2: nothing to do" >&2; fi
}

# Systems share what stages 0 to 4 make, so they take turns there. They train side by side.
exec 8>"exp/.data-smoke-$smoke.lock"
if [ "$stage" -le 4 ] && ! flock --nonblock 8; then
  echo "Waiting for another run in this folder to finish stage 4" >&2
  flock 8
fi

if begin 0 "check and download"; then
  here download
fi

if begin 1 "prepare data/train, data/valid and data/test"; then
  here prepare
fi

if begin 2 "simulate scenes"; then
  job "$train_cmd" gather
  array "$train_cmd" simulate
  here list-scenes
fi

if begin 3 "augment with the eight swaps (ACS and AVPS)"; then
  here augment
fi

if begin 4 "dump features and CMVN"; then
  array "$train_cmd" audio-features
  array "$cuda_cmd" visual-features
  job "$train_cmd" list-features
fi

exec 8>&-

if begin 5 "pre-train"; then
  train pretrain
fi

if begin 6 "fine-tune"; then
  train finetune
fi

if begin 7 "infer on the test split, and on the evaluation split if there is one"; then
  here export
  array "$decode_cmd" infer
  here list-evaluation
  array "$decode_cmd" infer-evaluation
fi

if begin 8 "score and report"; then
  here score
  seld report "$exp"
fi

end_stage
