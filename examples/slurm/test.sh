#!/bin/sh
# Runs search.sbatch as four tasks on a real one-node Slurm, requeues one of them in mid-search,
# and checks that the merged verdicts are those of a single search. It needs root.
#
# The cluster has its own keys, state, host name, network (loopback alone) and process table, so it
# cannot meet another Slurm, and the kernel ends its daemons when this script does.
set -eu

if [ "${1:-}" != inside ]; then
    [ "$(id -u)" = 0 ] || { echo "$0: Slurm's daemons need root" >&2; exit 1; }
    work=$(mktemp -d)
    trap 'rm -rf "$work"' EXIT
    unshare --net --uts --pid --kill-child --mount-proc sh "$0" inside "$work"
    exit
fi

example=$(cd "$(dirname "$0")" && pwd)
work=$2
PATH=$PATH:/usr/sbin:/sbin
export SLURM_CONF="$work/slurm.conf"
cd "$work"

fail() {
    echo "FAIL: $*" >&2
    tail -n 20 ./*.log ./*.out >&2 || true
    exit 1
}

# await WHAT COMMAND... gives COMMAND two minutes to succeed.
await() {
    what=$1
    shift
    deadline=$(($(date +%s) + 120))
    while [ "$(date +%s)" -lt $deadline ]; do
        "$@" >/dev/null 2>&1 && return
        sleep 0.2
    done
    fail "gave up waiting for $what"
}

node_is_idle() { [ "$(sinfo --noheader --format=%T)" = idle ]; }
queue_is() { [ "$(squeue --noheader --array --format=%K:%T)" = "$1" ]; }
verdicts() { grep -E '^ *"(target|status)":' "$1/report.json"; }

start_cluster() {
    ip link set lo up
    ip address add 127.0.0.2/8 dev lo # Slurm resolves with AI_ADDRCONFIG, for which 127.0.0.1 does not count
    host=localhost # the machine's own name may need a network to resolve
    hostname $host
    mkdir state spool
    cat >slurm.conf <<EOF
ClusterName=colorgo
SlurmctldHost=$host(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$work/munge.socket,cred_expire=5
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
NodeName=$host NodeAddr=127.0.0.1 CPUs=4
PartitionName=all Nodes=$host Default=YES State=UP
EOF
    mungekey --create --keyfile=munge.key
    munged --foreground --force --key-file="$work/munge.key" --socket="$work/munge.socket" \
        --pid-file="$work/munged.pid" --seed-file="$work/munged.seed" >munged.log 2>&1 &
    await munged test -S munge.socket
    slurmctld -D >slurmctld.log 2>&1 &
    slurmd -D >slurmd.log 2>&1 &
    await "the node" node_is_idle
}

colorgo cc -O2 -g "$example/rooms.c" -o rooms
grep -n '// target$' "$example/rooms.c" | sed 's/:.*//; s/^/rooms.c:/' >targets.txt
colorgo reach --quiet --targets targets.txt --timeout 3s --jobs 1 --out single -- ./rooms >single.log || [ $? = 1 ]
[ "$(verdicts single | grep -c '"reached"')" = 8 ] || fail "the single search should reach 8 targets"

start_cluster
job=$(sbatch --parsable --array=0-3 "$example/search.sbatch" reach --targets targets.txt --timeout 6s -- ./rooms)
await "a result of task 2" grep -q '"status":"reached"' shards/2/journal.jsonl
scontrol requeuehold "${job}_2"
await "the other tasks" queue_is 2:PENDING

colorgo merge --quiet --out merged shards/* >merge.log 2>&1 || [ $? = 1 ]
grep 'shard 2/4 in shards/2 is unfinished' merge.log || fail "merge should name the cancelled shard"

scontrol release "${job}_2"
await "the requeued task" queue_is ""
grep resuming "slurm-${job}_2.out" || fail "the requeued task should resume"

colorgo merge --quiet --out merged shards/* >merge.log 2>&1 || [ $? = 1 ]
if grep -E 'unfinished|missing' merge.log; then fail "every shard should be finished"; fi
[ "$(verdicts merged)" = "$(verdicts single)" ] || fail "the merged verdicts differ from those of a single search"
cat merge.log
echo "PASS: four tasks, one of them requeued, merge to the verdicts of a single search"
