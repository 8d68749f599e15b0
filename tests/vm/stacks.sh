# shellcheck shell=sh disable=SC2154 # run-scenario sets $started
# Has jvmlag load each of its programs, and lists the kind of stack that the kernel gave them.
start /jdk/bin/java -Xmx64m -XX:+UseSerialGC -cp /workloads Driver
for options in "stat $started" "stat $started --cards off" "serve $started"; do
	: >messages
	# shellcheck disable=SC2086 # a list of words
	jvmlag $options >/dev/null 2>messages 3>&- &
	until [ -s messages ]; do sleep 0.2; done
done
list_stacks >stacks
