# shellcheck shell=sh disable=SC2154 # the test sets $capabilities, and run-scenario $started
# jvmlag runs as in a container: root with few capabilities, and little locked memory. The JVM is another user's.
confined() {
	bounds=$1
	shift
	# shellcheck disable=SC3045 # Busybox has it
	(ulimit -l 64 && exec confine --bounding-set "-all,$bounds" --no-new-privs jvmlag "$@" 3>&-)
}

start confine --reuid 1000 --regid 1000 --clear-groups /jdk/bin/java -Xmx64m -XX:+UseSerialGC -cp /workloads Driver
confined "$capabilities" serve --all 2>serving &
await_metric '^jvmlag_jvm_info'
run 'Collect 2'
await_metric 'jvmlag_gc_pauses_total.* 2$'
confined "${capabilities%,+sys_resource}" stat "$started" -d 1s 2>without-sys-resource >/dev/null

mount -t securityfs none /sys/kernel/security
for mode in integrity confidentiality; do
	echo $mode >/sys/kernel/security/lockdown
	jvmlag stat "$started" -d 1s 2>$mode >/dev/null 3>&-
done
