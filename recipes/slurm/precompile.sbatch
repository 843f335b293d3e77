#!/bin/sh
#SBATCH --job-name=zluda_precompile
#SBATCH --array=1-8
#SBATCH --cpus-per-task=4
#SBATCH --mem-per-cpu=1G
#
# Each task compiles one shard into the same store, on a file system that all nodes share:
#   sbatch --wait [--array=1-N] precompile.sbatch PATH --target gfx1100,gfx1201
# A task that is requeued goes on from where it stopped. To repeat one task, say how many there were:
#   SHARDS=8 sbatch --array=3 precompile.sbatch ...
exec zluda_precompile "$@" \
    --shard "$SLURM_ARRAY_TASK_ID/${SHARDS:-$SLURM_ARRAY_TASK_COUNT}" \
    --jobs "$SLURM_CPUS_PER_TASK"
