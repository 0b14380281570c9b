#!/bin/sh
# One shard of a colorgo search, as a task of a Slurm job array. From a folder that all nodes share:
#
#     sbatch --array=0-3 search.sbatch reach --targets targets.txt --timeout 55m -- ./parser @@
#     colorgo merge --out merged shards/*
#
# To run some tasks again, give the first array's range:
#
#     SHARD=auto/0-3 sbatch --array=2 search.sbatch reach --targets targets.txt --timeout 55m -- ./parser @@
#
# Keep --timeout a little under the job's time limit. A task that is requeued goes on from what it had saved.
#
#SBATCH --job-name=colorgo
#SBATCH --time=1:00:00
#SBATCH --cpus-per-task=1
#SBATCH --requeue
#SBATCH --open-mode=append
set -eu

command=$1
shift
# With exec, Slurm's SIGTERM reaches colorgo itself, which then writes a full report.
exec colorgo "$command" --shard "${SHARD:-auto}" --out "shards/$SLURM_ARRAY_TASK_ID" --sync exchange --resume \
    --jobs "${SLURM_CPUS_PER_TASK:-1}" "$@"
