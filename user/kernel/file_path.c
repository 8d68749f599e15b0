#include "kernel/file_path.h"

#define MAX_STEPS 64
#define NAME_WORDS ((NAME_MAX + 1) / sizeof(uint64_t))

static struct path prepend_name(struct kernel_memory *memory, uint64_t entry,
				const struct path *rest)
{
	uint64_t name = kernel_word(memory, entry, memory->layout.entry_name), words[NAME_WORDS];

	for (size_t i = 0; i < NAME_WORDS; i++)
		words[i] = name + i * sizeof(uint64_t);
	kernel_gather(memory, words, NAME_WORDS);
	return path_printf("/%.*s%s", NAME_MAX, (const char *)words, rest->text);
}

/* As __prepend_path() in fs/d_path.c. A file's mount is the public part of a struct mount. */
struct path file_path(struct kernel_memory *memory, uint64_t file)
{
	const struct kernel_layout *layout = &memory->layout;
	uint64_t entry = kernel_word(memory, file, layout->file_entry);
	uint64_t mount = kernel_word(memory, file, layout->file_mount) - layout->mount_public;
	struct path path = { "" };

	for (int step = 0; entry && step < MAX_STEPS; step++) {
		uint64_t parent;

		if (entry == kernel_word(memory, mount, layout->mount_root)) {
			parent = kernel_word(memory, mount, layout->mount_parent);
			if (parent == mount)
				return path;
			entry = kernel_word(memory, mount, layout->mount_point);
			mount = parent;
			continue;
		}
		path = prepend_name(memory, entry, &path);
		parent = kernel_word(memory, entry, layout->entry_parent);
		/* A file that lies in no folder, such as a memfd, is its own parent. */
		if (parent == entry || !path.text[0])
			return path;
		entry = parent;
	}
	return (struct path){ "" };
}
