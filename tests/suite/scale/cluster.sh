#!/usr/bin/env bash
# cluster.sh DIRECTORY: a Slurm of two nodes with two pretended GPUs each, until standard input closes.
# Run it under `unshare --net`: it trusts every client, so only its own loopback may reach it.
set -euo pipefail
cd "$1"
[[ $(ip -o link show up | wc -l) == 0 ]] || { echo "not in a new network namespace" >&2; exit 1; }
ip link set lo up
ip address add 127.0.0.2/8 dev lo # Slurm resolves no name on a machine with 127.0.0.1 alone

mkdir state n1 n2
mknod gpu0 c 1 3
mknod gpu1 c 1 3
echo CgroupPlugin=cgroup/v1 >cgroup.conf
echo "Name=gpu Type=gfx90a File=$PWD/gpu[0-1]" >gres.conf
cat >slurm.conf <<CONF
ClusterName=test
SlurmctldHost=$(hostname -s)(127.0.0.1)
SlurmUser=root
AuthType=auth/none
CredType=cred/none
ProctrackType=proctrack/linuxproc
GresTypes=gpu
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
StateSaveLocation=$PWD/state
SlurmdSpoolDir=$PWD/%n
SlurmctldPidFile=$PWD/controller.pid
SlurmdPidFile=$PWD/%n.pid
NodeName=n[1-2] NodeAddr=127.0.0.1,127.0.0.1 Port=17001-17002 CPUs=4 Gres=gpu:gfx90a:2
PartitionName=gpu Nodes=ALL Default=YES
CONF
export SLURM_CONF=$PWD/slurm.conf

stop() {
  scancel --partition=gpu || true
  for _ in {1..50}; do [[ $(squeue -h) ]] && sleep 0.1 || break; done
  kill -KILL $(jobs -p) # On a busy machine the controller can hang in its own shut-down.
  wait
}
trap stop EXIT
slurmctld -Dc &>controller.log &
for node in n1 n2; do slurmd -Dc -N $node &>$node.log & done
for _ in {1..300}; do
  [[ $(sinfo -h -t idle -o %D 2>/dev/null) == 2 ]] && { echo ready; cat >/dev/null; exit; } 2>keeper.log
  sleep 0.1
done
tail ./*.log >&2
exit 1
