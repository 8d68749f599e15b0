/*
 * For the static build only. The libelf.a of elfutils 0.192, as in Debian 13, calls these two and
 * lacks them. They look after a tree that only elf_getdata_rawchunk() fills, which jvmlag never
 * calls. If it did, the link would fail on the tree's other functions.
 */
__attribute__((weak)) void eu_search_tree_init(void *tree)
{
	(void)tree;
}

__attribute__((weak)) void eu_search_tree_fini(void *tree, void (*free_node)(void *))
{
	(void)tree;
	(void)free_node;
}
