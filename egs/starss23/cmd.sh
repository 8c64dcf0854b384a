# shellcheck shell=bash
# How jobs are started; see docs/jobs.md. train_cmd simulates and dumps audio features,
# cuda_cmd trains and dumps visual features, and decode_cmd infers.
cmd_backend=${cmd_backend:-local}

case $cmd_backend in
  local) launcher=run.pl ;;
  # These two are your site's own Kaldi launchers, on the PATH, with their conf files in conf/.
  sge) launcher=queue.pl ;;
  slurm) launcher=slurm.pl ;;
  *)
    echo "cmd.sh: cmd_backend must be local, sge or slurm, not '$cmd_backend'" >&2
    exit 1
    ;;
esac

export train_cmd="$launcher --mem 4G"
export cuda_cmd="$launcher --mem 16G --gpu 1"
export decode_cmd="$launcher --mem 4G --gpu 1"
