/* The calls that a scenario is made of. One text is both compiled (perform.h) and printed
 * (print.c), so the program that the reader is shown is the one that ran. rules.c says what each
 * must do.
 *
 *   OBJECTS(type, name)    an array with an element for each statement
 *   ACTION(NAME, code)     prints nothing
 *   QUERY(NAME, code)      prints its value
 *   WAIT(NAME, code)       prints its result, which is its function's if it comes last
 *
 * In `code`, SELF is the index of the statement, TARGET that of the earlier one that it refers to,
 * and HERE that of its function. NUMBER is its number, and ERROR the result which that stands for.
 * Its body is FUNCTION, CALLBACK, ENTRY or CALLS. There is no include guard. */

OBJECTS(aw_timer, timers)
ACTION(TIMER, )
ACTION(TIMER_START, aw_timer_start(loop, &timers[TARGET], NUMBER, CALLBACK))
ACTION(TIMER_STOP, aw_timer_stop(loop, &timers[TARGET]))
QUERY(PENDING, aw_loop_pending(loop))

#if STEP >= 6
OBJECTS(aw_context, contexts)
OBJECTS(void *, stacks)
OBJECTS(aw_link, lists)
OBJECTS(aw_link, links)
ACTION(CONTEXT,
       aw_context_make(&contexts[SELF], stacks[SELF] = aw_stack_alloc(), AW_STACK_SIZE, ENTRY))
ACTION(SWITCH, aw_context_switch(&contexts[HERE], &contexts[TARGET]))
ACTION(SWITCH_TO_FIRST, aw_context_switch(&contexts[HERE], &contexts[0]))
ACTION(LIST, aw_list_init(&lists[SELF]))
ACTION(APPEND, aw_list_append(&lists[TARGET], &links[SELF]))
ACTION(REMOVE, aw_list_remove(&links[TARGET]))
QUERY(FRONT, aw_list_empty(&lists[TARGET]) ? 0 : INDEX_IN(links, lists[TARGET].next))
#endif

#if STEP >= 7
OBJECTS(aw_group, groups)
WAIT(SLEEP, aw_sleep(NUMBER))
WAIT(YIELD, aw_yield())
WAIT(PARK, aw_park(&lists[TARGET], "a scenario", NULL))
ACTION(WAKE, if (!aw_list_empty(&lists[TARGET])) aw_wake(&lists[TARGET], ERROR))
ACTION(WAKE_ALL, aw_wake_all(&lists[TARGET], ERROR))
ACTION(FAIL, return ERROR)
WAIT(GROUP, aw_group_close(&groups[SELF])) /* after aw_group_open and its body, in place */
ACTION(SPAWN, aw_spawn(&groups[TARGET], FUNCTION))
#endif

#if STEP >= 8
OBJECTS(socket_pair, sockets)
WAIT(CHECKPOINT, aw_checkpoint())
WAIT(WAIT_FOR, aw_wait_for(NUMBER, FUNCTION))
ACTION(SOCKETS, socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, sockets[SELF]))
ACTION(SEND, send(sockets[TARGET][1], "x", 1, 0))
WAIT(RECV, aw_recv(sockets[TARGET][0], &(char){0}, 1, &(size_t){0}))
#endif

#if STEP >= 9
OBJECTS(aw_task, tasks)
ACTION(START, aw_start(&groups[TARGET], &tasks[SELF], FUNCTION))
WAIT(JOIN, aw_join(&tasks[TARGET]))
QUERY(AS_COMPLETED, INDEX_IN(tasks, aw_as_completed(&groups[TARGET])))
WAIT(GATHER, aw_gather(CALLS))
WAIT(GATHER_ALL, aw_gather_all(CALLS))
ACTION(CALL, ) /* one of a gather's */
#endif

#if STEP >= 10
ACTION(CANCEL, aw_cancel(&tasks[TARGET]))
ACTION(GROUP_CANCEL, aw_group_cancel(&groups[TARGET]))
WAIT(UNTIL_READABLE, aw_until_readable(sockets[TARGET][0], FUNCTION))
#endif

#if STEP >= 11
OBJECTS(aw_semaphore, semaphores)
ACTION(SEMAPHORE, aw_semaphore_init(&semaphores[SELF], NUMBER))
WAIT(ACQUIRE, aw_semaphore_acquire(&semaphores[TARGET]))
ACTION(RELEASE, aw_semaphore_release(&semaphores[TARGET]))
WAIT(WITH, aw_semaphore_with(&semaphores[TARGET], FUNCTION))
QUERY(PERMITS, semaphores[TARGET].permits)
#endif

#if STEP >= 13
OBJECTS(aw_queue, queues)
OBJECTS(three_slots, slots)
OBJECTS(int, listeners)
OBJECTS(int, clients)
ACTION(QUEUE, aw_queue_init(&queues[SELF], slots[SELF], NUMBER))
WAIT(PUT, aw_queue_put(&queues[TARGET], (void *)(long)SELF))
QUERY(GET, item_from(aw_queue_get, &queues[TARGET]))
QUERY(TRY_PUT, aw_queue_try_put(&queues[TARGET], (void *)(long)SELF))
QUERY(TRY_GET, item_from(aw_queue_try_get, &queues[TARGET]))
ACTION(QUEUE_CLOSE, aw_queue_close(&queues[TARGET]))
ACTION(LISTENER, listeners[SELF] = new_listener())
ACTION(CONNECT, connect_to(listeners[TARGET]))
WAIT(ACCEPT, aw_accept(listeners[TARGET], &clients[SELF]))
#endif

#undef OBJECTS
#undef ACTION
#undef QUERY
#undef WAIT
