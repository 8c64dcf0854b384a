# shellcheck shell=bash
# How jobs are started; see docs/jobs.md. train_cmd simulates and dumps audio features,
# cuda_cmd trains and dumps visual features, and decode_cmd infers.
cmd_backend=${cmd_backend:-local} # local, sge or slurm
cmd_gpus=${cmd_gpus:-1}           # 0 on a cluster that has none

# A cluster's queues and partitions belong in conf/queue.conf or conf/slurm.conf.
case $cmd_backend in
  local) launcher=run.pl training="--mem 16G" ;;
  sge) launcher=queue.pl training="--mem 16G" ;;
  slurm) launcher=slurm.pl training="--num-threads 2 --mem 8G" ;; # memory is per CPU
  *)
    echo "cmd.sh: cmd_backend must be local, sge or slurm, not '$cmd_backend'" >&2
    exit 1
    ;;
esac

export train_cmd="$launcher --mem 4G"
export cuda_cmd="$launcher $training --gpu $cmd_gpus"
export decode_cmd="$launcher --mem 4G --gpu $cmd_gpus"
