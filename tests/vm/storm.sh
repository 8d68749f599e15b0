# shellcheck shell=sh disable=SC2154 # the test sets $flags and $seconds, and run-scenario $started
# Makes probes preempt each other: four collector threads read whole card tables on two CPUs, while
# the compilers hit their probes too. jvmlag starts the JVM, so that it sees all that the logs have.
keep_pages_in_place
# shellcheck disable=SC2086 # a list of words
start jvmlag record --cards all -o run.jlag -- /jdk/bin/java $flags -Xms400m -Xmx400m -Xmn8m \
	-XX:ParallelGCThreads=4 -XX:-UseDynamicNumberOfGCThreads \
	-XX:+UnlockDiagnosticVMOptions -XX:+LogCompilation -XX:LogFile=compiles.xml -cp /workloads Driver
run 'Cards make 200'
run 'Collect 1'
run "Background Compile ${seconds}000"
end=$(($(date +%s) + seconds))
while [ "$(date +%s)" -lt $end ]; do
	run 'Cards dirty 5 37 3'
done
exec 3>&-
wait "$started"
echo $? >code
# The whole log would take minutes to send.
grep '^<task_queued ' compiles.xml >queued
rm compiles.xml
