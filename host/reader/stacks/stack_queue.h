/* Finding the stacks of many samples together, for those who need no answer at once. The lookups then overlap.
 * The queue is emptied at the same samples on any number of CPUs. */
#ifndef PERFHOST_STACKS_STACK_QUEUE_H
#define PERFHOST_STACKS_STACK_QUEUE_H

#include "stacks/stacks.h"

enum { STACK_QUEUE_LENGTH = 256 };

struct stack_queue;

/* `stacks` has the stack for each place in the queue. Unmapped addresses are taken as 0. */
typedef void stack_listener(void *context, const ph_stack_id *stacks);

struct stack_queue *stack_queue_new(struct stacks *stacks);
/* It must be empty. */
void stack_queue_free(struct stack_queue *queue);
/* The context must last until the last sample has been flushed. */
void stack_queue_listen(struct stack_queue *queue, stack_listener *listener, void *context);
void stack_queue_dismiss_listeners(struct stack_queue *queue);

/* Returns the sample's place, and counts the sample. It may flush first. */
uint32_t stack_queue_add(struct stack_queue *queue, const ph_sample *sample);
/* Tells the listeners. Returns the stack of the latest sample. */
ph_stack_id stack_queue_flush(struct stack_queue *queue);

#endif
