#include "serve/seats.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

struct seats {
	pthread_mutex_t lock;
	size_t count, taken;
	pid_t holders[]; /* the first `taken` */
};

struct seats *seats_new(size_t count)
{
	struct seats *seats = calloc(1, sizeof(*seats) + count * sizeof(pid_t));

	if (!seats)
		return NULL;
	pthread_mutex_init(&seats->lock, NULL);
	seats->count = count;
	return seats;
}

void seats_free(struct seats *seats)
{
	free(seats);
}

static pid_t *find(struct seats *seats, pid_t pid)
{
	for (size_t i = 0; i < seats->taken; i++) {
		if (seats->holders[i] == pid)
			return &seats->holders[i];
	}
	return NULL;
}

static int ask(struct seats *seats, pid_t pid, bool take)
{
	int result;

	pthread_mutex_lock(&seats->lock);
	result = find(seats, pid) ? -EALREADY : seats->taken == seats->count ? -ENOSPC : 0;
	if (!result && take)
		seats->holders[seats->taken++] = pid;
	pthread_mutex_unlock(&seats->lock);
	return result;
}

int seats_take(struct seats *seats, pid_t pid)
{
	return ask(seats, pid, true);
}

int seats_check(struct seats *seats, pid_t pid)
{
	return ask(seats, pid, false);
}

void seats_give_back(struct seats *seats, pid_t pid)
{
	pid_t *seat;

	pthread_mutex_lock(&seats->lock);
	seat = find(seats, pid);
	if (seat)
		*seat = seats->holders[--seats->taken];
	pthread_mutex_unlock(&seats->lock);
}

bool seats_have_room(struct seats *seats)
{
	bool have_room;

	pthread_mutex_lock(&seats->lock);
	have_room = seats->taken < seats->count;
	pthread_mutex_unlock(&seats->lock);
	return have_room;
}
