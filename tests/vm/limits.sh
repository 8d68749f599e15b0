# shellcheck shell=sh disable=SC2154 # run-scenario sets $started
# Under cgroup v2, a JVM is moved below a quota, frozen, and then made to swap.
mount -t cgroup2 none /sys/fs/cgroup
pod=/sys/fs/cgroup/pod
echo '+cpu +memory' >/sys/fs/cgroup/cgroup.subtree_control
mkdir -p $pod/app
echo '+cpu +memory' >$pod/cgroup.subtree_control
mkswap /dev/nvme0n1 >/dev/null && swapon /dev/nvme0n1

throttle() {
	echo '20000 100000' >$pod/cpu.max
	echo "$started" >$pod/app/cgroup.procs
	run 'Spin 5000 2'
	# The quota may hold the JVM for as long as that load lasted, and the kernel reports a hold only at its end.
	sleep 6
	cat $pod/cpu.stat >cpu.stat
}

freeze() {
	echo 1 >$pod/cgroup.freeze
	cut -d ' ' -f 1 /proc/uptime >frozen
	sleep 3
	cut -d ' ' -f 1 /proc/uptime >>frozen
	echo 0 >$pod/cgroup.freeze
	sleep 0.5
}

swap() {
	echo 40M >$pod/memory.max
	run 'Collect 1'
	kill -STOP "$started"
	sleep 1
	cat $pod/memory.stat >memory.stat
	cat "/proc/$started/status" >status
}

start /jdk/bin/java -Xmx256m -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -cp /workloads Driver
record throttled throttle
echo max >$pod/cpu.max
record frozen freeze
run 'Retain 60'
cat $pod/memory.stat >memory.before
record swapping swap
