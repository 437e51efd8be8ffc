#!/bin/bash
# sbatch [SBATCH OPTIONS] srun.sbatch CAMPAIGN.json [RUN OPTIONS]
# Stops a minute before the time limit and requeues itself, at most MICROFLOW_REQUEUES times.
# MICROFLOW names the program if it is not on PATH. docs/cluster.md has more.
#SBATCH --job-name=microflow
#SBATCH --ntasks=16
#SBATCH --time=04:00:00
#SBATCH --signal=B:USR1@60
#SBATCH --requeue
#SBATCH --open-mode=append

# Slurm warns this shell alone; srun passes the warning on to the ranks.
trap 'warned=yes; kill -USR1 "$launcher"' USR1
srun --mpi=pmix --cpu-bind=none --wait=0 "${MICROFLOW:-microflow}" run "$@" &
launcher=$!
wait "$launcher"
status=$?
[[ ${warned-} ]] || exit "$status"

wait "$launcher" && exit 0
if ((${SLURM_RESTART_COUNT:-0} < ${MICROFLOW_REQUEUES:-20})); then
    # One task of an array has the array's own SLURM_JOB_ID, which would requeue them all.
    scontrol requeue "${SLURM_ARRAY_JOB_ID:-$SLURM_JOB_ID}${SLURM_ARRAY_TASK_ID:+_$SLURM_ARRAY_TASK_ID}"
else
    echo "Work is left, but the job will not requeue again. Does one run take longer than the time limit?" >&2
fi
exit 75
