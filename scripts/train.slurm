#!/usr/bin/env bash
#SBATCH --job-name=arcmix
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=1
#SBATCH --exclusive
#SBATCH --mem=0
#SBATCH --time=04:00:00
#SBATCH --signal=B:USR1@300
#SBATCH --requeue
#SBATCH --open-mode=append
#
# Usage: sbatch [SBATCH OPTION...] train.slurm MODEL TRAIN-OPTION...
# Trains until five minutes before the time limit, saves MODEL.checkpoint and requeues itself, as
# often as it takes. It asks for all of each node's cores and memory.
# Set ARCMIX if the program is not on PATH.
set -u

model=${1:?give the model to write, and then the options for arcmix train}
# Unbound, so that each rank's threads have the whole node.
mpirun --bind-to none ${TMPDIR:+-x TMPDIR} "${ARCMIX:-arcmix}" train --model "$model" \
  --checkpoint "$model.checkpoint" --resume --log "$model.log" "${@:2}" &
job=$!

# Slurm signals only this shell. mpirun passes the signal on to the ranks.
trap 'interrupted=yes; kill -USR1 "$job"' USR1
interrupted=yes
while [[ -n $interrupted ]]; do
  interrupted=
  wait "$job"
  status=$?
done

if ((status == 75)); then
  exec scontrol requeue "$SLURM_JOB_ID"
fi
exit "$status"
