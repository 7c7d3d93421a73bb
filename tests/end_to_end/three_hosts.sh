#!/usr/bin/env bash
# Runs a command under mpirun on three hosts, which are network namespaces on one bridge, over TCP.
# Start it in network and mount namespaces of its own, so that nothing it makes outlives it.
set -euo pipefail

mkdir -p /run/netns
mount -t tmpfs none /run/netns
ip link set lo up
ip link add switch type bridge
ip address add 10.77.0.254/24 dev switch
ip link set switch up
for host in 1 2 3; do
  name=10.77.0.$host
  ip netns add "$name"
  ip link add "port$host" type veth peer name eth0 netns "$name"
  ip link set "port$host" master switch up
  ip -n "$name" address add "$name/24" dev eth0
  ip -n "$name" link set eth0 up
  ip -n "$name" link set lo up
  echo "$name slots=1" >>hosts
done

# In place of ssh. Each host gets its own name, or Open MPI would take them for one node.
cat >enter <<'END'
#!/bin/sh
host=$1
shift
exec ip netns exec "$host" unshare --uts sh -c "hostname host${host##*.}; $*"
END
chmod +x enter

timeout 120 mpirun --hostfile hosts -n 3 --bind-to none --mca plm_rsh_agent "$PWD/enter" \
  --mca plm_rsh_no_tree_spawn 1 --mca btl tcp,self --mca btl_tcp_if_include 10.77.0.0/24 \
  --mca oob_tcp_if_include 10.77.0.0/24 "$@"

# The ranks' changes are far more than launching alone sends.
received=$(ip netns exec 10.77.0.3 cat /sys/class/net/eth0/statistics/rx_bytes)
((received > 200000))
