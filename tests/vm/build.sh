# shellcheck shell=sh
# Builds jvmlag with the machine's own tools, and has that build watch a JVM.
export PATH=/usr/sbin:/usr/bin:/sbin:/bin
make -s -j2 -C /checkout >said 2>&1
/checkout/build/jvmlag record -o run.jlag -- /jdk/bin/java -Xmx64m -XX:+UseSerialGC -cp /workloads Driver 'Collect 2' \
	>>said 2>&1
echo $? >code
