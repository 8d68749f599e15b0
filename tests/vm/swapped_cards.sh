# shellcheck shell=sh disable=SC2034,SC2154 # the test sets $flags, and run-scenario reads $recorder_options
# One young collection begins with the card table in memory, and one with the whole JVM swapped out.
mount -t cgroup2 none /sys/fs/cgroup
group=/sys/fs/cgroup/app
echo +memory >/sys/fs/cgroup/cgroup.subtree_control
mkdir $group
mkswap /dev/nvme0n1 >/dev/null && swapon /dev/nvme0n1
keep_pages_in_place
# A fault is to bring back a single page.
echo 0 >/proc/sys/vm/page-cluster

collect_from_swap() {
	echo 1G >$group/memory.reclaim
	run 'Cards age 1'
}

start sh -c "echo 0 >$group/cgroup.procs && exec /jdk/bin/java $flags -Xms128m -Xmx128m -Xmn8m -cp /workloads Driver"
run 'Cards make 32'
run 'Collect 1'
recorder_options='--cards all'
record resident run 'Cards age 1'
record swapped collect_from_swap
