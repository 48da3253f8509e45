#!/bin/sh
# One shard of a batch, as a task of a Slurm job array. docs/clusters.md describes it.
#
#     sbatch --array=1-N shard.sbatch N FOLDER segment|classify|features ARGUMENT…
#
# Task I leaves the workspace FOLDER/shard-I.db. N is given apart from --array so that one shard can
# be run again alone, with --array=I. $ATOMSCOPE names the program if it is not on the path.
#
#SBATCH --job-name=atomscope
#SBATCH --cpus-per-task=2
#SBATCH --mem=1G
#SBATCH --requeue
set -eu

if [ $# -lt 4 ] || [ -z "${SLURM_ARRAY_TASK_ID:-}" ]; then
    echo "usage: sbatch --array=1-N shard.sbatch N FOLDER COMMAND ARGUMENT…" >&2
    exit 2
fi
shards=$1 folder=$2 command=$3
shift 3

mkdir -p -- "$folder"
exec "${ATOMSCOPE:-atomscope}" "$command" --shard "$SLURM_ARRAY_TASK_ID/$shards" \
    --workspace "$folder/shard-$SLURM_ARRAY_TASK_ID.db" --threads "${SLURM_CPUS_PER_TASK:-1}" "$@"
