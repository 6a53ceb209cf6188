#!/usr/bin/env bash
# Runs a command beside a Slurm cluster of one node on loopback, which ends with the command.
# Needs Debian's slurm-wlm. As in: scripts/local-slurm.sh npx vitest run --project slurm
set -euo pipefail
PATH=$PATH:/usr/sbin
folder=$(mktemp -d)
daemons=()
export SLURM_CONF=$folder/slurm.conf

stop() {
  if [[ ${#daemons[@]} == 3 ]]; then
    scancel --me || true
    for _ in {1..20}; do [[ -z $(squeue --noheader) ]] && break || sleep 0.5; done
  fi
  kill "${daemons[@]}" || true
  wait
  rm -rf "$folder"
}
trap stop EXIT

# The key and the socket are in a folder that only this user can enter, so nobody else can submit a job.
mungekey --create --keyfile "$folder/munge.key"
munged --foreground --force --key-file "$folder/munge.key" --socket "$folder/munge" \
  --pid-file "$folder/munge.pid" --seed-file "$folder/munge.seed" 2>"$folder/munge.log" &
daemons+=($!)

port=${SLURM_PORT:-16817}
cat >"$SLURM_CONF" <<CONFIG
ClusterName=kindred
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=$port
SlurmdPort=$((port + 1))
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
AuthInfo=socket=$folder/munge,cred_expire=5
StateSaveLocation=$folder/state
SlurmdSpoolDir=$folder/spool
SlurmctldPidFile=$folder/slurmctld.pid
SlurmdPidFile=$folder/slurmd.pid
ProctrackType=proctrack/pgid
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=sched_interval=1,batch_sched_delay=0
SlurmdParameters=config_overrides
NodeName=localhost NodeAddr=127.0.0.1 CPUs=$(nproc) RealMemory=8000
PartitionName=main Nodes=localhost Default=YES
CONFIG
mkdir "$folder/state" "$folder/spool"
for _ in {1..50}; do [[ -S $folder/munge ]] && break || sleep 0.1; done
slurmctld -D >"$folder/slurmctld.log" 2>&1 &
daemons+=($!)
slurmd -D -N localhost >"$folder/slurmd.log" 2>&1 &
daemons+=($!)

for _ in {1..60}; do [[ $(sinfo --noheader --format=%t) == idle ]] && ready=yes && break || sleep 0.5; done
if [[ ! ${ready-} ]]; then
  tail "$folder"/*.log >&2
  exit 1
fi
"$@"
