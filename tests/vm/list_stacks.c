/*
 * Prints each loaded BPF program's name, and whether its stack is "own" or "shared" by all that
 * runs on a CPU. It first loads a program named "control", which gets a shared stack on any
 * kernel that has them.
 */
#include <bpf/bpf.h>
#include <stdio.h>
#include <string.h>

/*
 * emit_priv_frame_ptr() in arch/x86/net/bpf_jit_comp.c adds this CPU's offset to the stack's
 * address. These are the first bytes of that instruction, add %gs:...,%r9.
 */
#define ADDS_CPU_OFFSET "\x65\x4c\x03\x0c\x25"

static int load_control(void)
{
	static const struct bpf_insn uses_256_bytes[] = {
		{ .code = BPF_ST | BPF_MEM | BPF_DW, .dst_reg = BPF_REG_10, .off = -256 },
		{ .code = BPF_ALU64 | BPF_MOV | BPF_K },
		{ .code = BPF_JMP | BPF_EXIT },
	};

	return bpf_prog_load(BPF_PROG_TYPE_KPROBE, "control", "GPL", uses_256_bytes,
			     sizeof(uses_256_bytes) / sizeof(uses_256_bytes[0]), NULL);
}

int main(void)
{
	static char code[1 << 20];

	if (load_control() < 0)
		return 1;
	for (__u32 id = 0; bpf_prog_get_next_id(id, &id) == 0;) {
		struct bpf_prog_info info = { .jited_prog_len = sizeof(code),
					      .jited_prog_insns = (__u64)code };
		__u32 size = sizeof(info);

		if (bpf_obj_get_info_by_fd(bpf_prog_get_fd_by_id(id), &info, &size) ||
		    !info.jited_prog_insns || !info.jited_prog_len ||
		    info.jited_prog_len > sizeof(code))
			return 1;
		printf("%s %s\n", info.name,
		       memmem(code, info.jited_prog_len, ADDS_CPU_OFFSET, strlen(ADDS_CPU_OFFSET))
			       ? "shared"
			       : "own");
	}
	return 0;
}
