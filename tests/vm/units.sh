# shellcheck shell=sh
# Under systemd, the package is installed and its units watch another user's JVM.
dpkg -i /jvmlag.deb >installing 2>&1
systemctl is-active jvmlag >after-installing
start setpriv --reuid 1000 --regid 1000 --clear-groups /home/user/jdk/bin/java -Xmx64m -XX:+UseSerialGC -cp /workloads Driver
systemctl enable --now jvmlag jvmlag-record@Driver

# Repeats a command until it succeeds, for about a minute at most.
await() {
	for _ in $(seq 120); do
		"$@" && break
		sleep 0.5
	done
}

scrapes() {
	busybox wget -q -O metrics http://127.0.0.1:10414/metrics && grep -q "$1" metrics
}

await scrapes '^jvmlag_jvm_info'
await test -s /var/log/jvmlag/Driver.jlag
run 'Collect 2'
# Collections are counted as they arrive, but this total and the queues only with each second's sample.
await scrapes '^jvmlag_gc_pauses_total.* 2$'
grep '^Uid:' "/proc/$(systemctl show --value -p MainPID jvmlag)/status" >user
systemctl stop jvmlag jvmlag-record@Driver
systemctl show --value -p Result jvmlag jvmlag-record@Driver >ends
journalctl -u jvmlag -u jvmlag-record@Driver >journal
cp /var/log/jvmlag/Driver.jlag .
