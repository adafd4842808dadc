#!/usr/bin/env bash
# Trains on all of one machine's GPUs. Submitted again, or requeued, it continues the run.
#   sbatch examples/train.sbatch --artifact ID --out runs/wide --preset best
# Without Slurm, run it with bash. PROCESSES=2 sets the number of processes.
#SBATCH --gpus-per-node=4 --cpus-per-task=16 --time=04:00:00
#SBATCH --requeue --open-mode=append
#SBATCH --signal=B:TERM@300
set -euo pipefail
# The seconds that torchrun leaves the trainers for their checkpoint, after SIGTERM.
export TORCH_ELASTIC_SHUTDOWN_TIMEOUT=280
# exec, so that the signal reaches torchrun and not this shell.
exec torchrun --standalone --local-addr 127.0.0.1 --nproc-per-node "${PROCESSES:-gpu}" \
    -m model train --resume "$@"
