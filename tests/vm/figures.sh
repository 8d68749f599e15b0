# shellcheck shell=sh disable=SC2154 # the test sets $collectors and $loop_flags, and run-scenario $started
# Under each collector, a JVM does some of each kind of work, and logs it.
keep_pages_in_place
for collector in $collectors; do
	mkdir "/results/$collector" && cd "/results/$collector" || exit
	# Each tier of the compilers gets its turn at the chain of calls in Stacks.
	# shellcheck disable=SC2086 # a list of words
	start jvmlag record --cards all -o run.jlag -- /jdk/bin/java "-XX:+Use${collector}GC" -Xms160m -Xmx160m -Xmn16m \
		-Xlog:safepoint,gc,gc+phases=debug,handshake:file=gc.log:timenanos:filecount=0 \
		$loop_flags -XX:+UnlockDiagnosticVMOptions -XX:+LogCompilation -XX:LogFile=compiles.xml -XX:-G1UseConcRefinement \
		'-XX:CompileCommand=BackgroundCompilation,Stacks::*,false' -cp /workloads Driver
	for calls in 0 1000 30000; do
		run "Stacks plain $calls"
		sleep 1
	done
	for workload in 'Dumps 2' 'Unload 7' 'Finalize 50 20' 'Cards make 32' 'Collect 1' 'Cards dirty 5 37 3' \
		'SlowToStop 1000 a-thread-that-is-slow-to-stop dump' 'Ledger 3'; do
		run "$workload"
	done
	jvmlag threads Driver -f json >threads.json
	exec 3>&-
	wait "$started"
	echo $? >code
	grep -E '^<(task_queued|nmethod) ' compiles.xml >compiles
	rm compiles.xml
done
