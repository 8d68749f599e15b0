#include "process/thread_table.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/value.h"

static bool read_row(const struct process *process, bool has_own_ids, pid_t tid,
		     struct thread_row *row)
{
	ssize_t length = process_read_entry(process, path_printf("task/%d/comm", tid).text,
					    row->name, sizeof(row->name));
	char times[80], *rest;

	if (length <= 0)
		return false;
	row->name[length - 1] = '\0';
	row->tid = (uint32_t)tid;
	row->inner_tid = (uint32_t)(has_own_ids ? process_inner_tid(process, tid) : tid);
	row->cpu_ns = row->cpu_wait_ns = NOT_MEASURED;
	/* A kernel that keeps no such times prints zeroes. */
	if (process_read_entry(process, path_printf("task/%d/schedstat", tid).text, times,
			       sizeof(times)) > 0 &&
	    strcmp(times, "0 0 0\n") != 0) {
		row->cpu_ns = strtoll(times, &rest, 10);
		row->cpu_wait_ns = strtoll(rest, NULL, 10);
	}
	return true;
}

static int compare_rows(const void *a, const void *b)
{
	uint32_t first = ((const struct thread_row *)a)->inner_tid,
		 second = ((const struct thread_row *)b)->inner_tid;

	return (first > second) - (first < second);
}

static int is_thread(const struct dirent *entry)
{
	return entry->d_name[0] != '.';
}

bool thread_table_read(const struct process *process, struct thread_table *table)
{
	pid_t live = process_live_thread(process);
	bool has_own_ids = process_inner_tid(process, live) != live;
	struct dirent **entries;
	int folder = process_open_entry(process, "task", O_DIRECTORY);
	int count = scandirat(folder, ".", &entries, is_thread, NULL);

	if (folder >= 0)
		close(folder);
	*table = (struct thread_table){ 0 };
	if (count < 0)
		return false;
	table->rows = calloc((size_t)count + 1, sizeof(*table->rows));
	for (int i = 0; i < count; i++) {
		if (table->rows)
			table->count += read_row(process, has_own_ids,
						 (pid_t)strtol(entries[i]->d_name, NULL, 10),
						 &table->rows[table->count]);
		free(entries[i]);
	}
	free((void *)entries);
	if (table->rows)
		qsort(table->rows, table->count, sizeof(*table->rows), compare_rows);
	return table->rows;
}

const struct thread_row *thread_table_find(const struct thread_table *table, uint32_t inner_tid)
{
	return bsearch(&(struct thread_row){ inner_tid }, table->rows, table->count,
		       sizeof(*table->rows), compare_rows);
}
