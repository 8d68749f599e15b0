#include "kernel/system_calls.h"

#include <sys/syscall.h>

#include "base/value.h"

/* clang-format off */
#define OWN(name) { SYS_##name, #name, CALL_WAITS_FOR_OWN }
#define FILE(name) { SYS_##name, #name, CALL_ON_FILE }
#define OTHER(name) { SYS_##name, #name, CALL_OTHER }

static const struct {
	long number;
	const char *name;
	enum call_kind kind;
} calls[] = {
	OWN(futex), OWN(nanosleep), OWN(clock_nanosleep), OWN(sched_yield), OWN(restart_syscall),
	OWN(rt_sigsuspend),
	FILE(read), FILE(write), FILE(readv), FILE(writev), FILE(pread64), FILE(pwrite64), FILE(sendto),
	FILE(sendmsg), FILE(recvfrom), FILE(recvmsg), FILE(connect), FILE(fsync), FILE(fdatasync),
	FILE(ftruncate), FILE(fallocate), FILE(close), FILE(lseek), FILE(fstat), FILE(fcntl), FILE(flock),
	FILE(ioctl), FILE(getdents64),
	OTHER(openat), OTHER(newfstatat), OTHER(statx), OTHER(unlinkat), OTHER(renameat), OTHER(ppoll),
	OTHER(mmap), OTHER(munmap), OTHER(mprotect), OTHER(madvise), OTHER(msync), OTHER(brk),
	OTHER(membarrier), OTHER(clone), OTHER(wait4),
#ifdef SYS_open
	OTHER(open), OTHER(stat), OTHER(unlink), OTHER(rename), OTHER(poll), OTHER(vfork),
#endif
};
/* clang-format on */

struct system_call system_call_of(long number)
{
	for (size_t i = 0; i < COUNT_OF(calls); i++) {
		if (calls[i].number == number)
			return (struct system_call){ label_printf("%s", calls[i].name),
						     calls[i].kind };
	}
	return (struct system_call){ label_printf("system call %ld", number), CALL_OTHER };
}
