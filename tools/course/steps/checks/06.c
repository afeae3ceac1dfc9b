#include "../../monitor/monitor.h"
#include "aw_context.h"
#include "aw_list.h"
#include "check.h"

static aw_context host, guest, other;
static _Alignas(16) char memory[2][AW_STACK_SIZE];

static void count(void) {
    for (int i = 1;; i++) {
        note("guest%d", i);
        aw_context_switch(&guest, &host);
    }
}

CHECK(
    two_functions_take_turns,
    "A stack grows down, so the first frame goes at stack + size. It must hold just what the\n"
    "switch takes off, in the same order, and `entry` where the switch finds its return address.") {
    memset(&guest, 0x55, sizeof guest);
    aw_context_make(&guest, memory[0], AW_STACK_SIZE, count);
    for (int i = 0; i < 3; i++) {
        note("host");
        aw_context_switch(&host, &guest);
    }
    expect_notes(
        "host guest1 host guest2 host guest3",
        "Nothing runs until the first switch, and each side goes on where it left off.\n"
        "If one does not, see that each register is restored from the slot that it was saved in.");
}

static char *frame;
static pid_t thread;

static void look_around(void) {
    frame = __builtin_frame_address(0);
    thread = gettid();
    aw_context_switch(&guest, &host);
}

CHECK(the_entry_runs_on_its_own_stack_which_is_aligned,
      "Round the top of the stack down to a multiple of 16.") {
    for (size_t size = AW_STACK_SIZE; size > AW_STACK_SIZE - 16; size -= 4) {
        aw_context_make(&guest, memory[0], size, look_around);
        aw_context_switch(&host, &guest);
        EXPECT(thread == gettid(), true, "A switch stays on the same thread.");
        EXPECT(frame > memory[0] && frame < memory[0] + size, true,
               "The entry's frame is not in the stack that was given.");
        EXPECT((uintptr_t)frame % 16, 0,
               "Round the top down to a multiple of 16. On x86-64 a function starts 8 below such\n"
               "a multiple, as after a call. Otherwise printf of a double will crash.");
    }
}

/* Has more values alive across the switch than there are callee-saved registers. */
#define INTEGERS(X) X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11)
#define LOAD(i)                                                                                    \
    long integer##i = integers[i];                                                                 \
    double real##i = reals[i];
#define COMPARE(i) changed += (integer##i != seed + (i)) + (real##i != seed - (i));

__attribute__((noinline, no_sanitize("address", "undefined"))) static int
changed_by_switch(long seed, aw_context *from, aw_context *to) {
    volatile long integers[12];
    volatile double reals[12];
    for (int i = 0; i < 12; i++)
        integers[i] = seed + i, reals[i] = seed - i;
    INTEGERS(LOAD)
    aw_context_switch(from, to);
    int changed = 0;
    INTEGERS(COMPARE)
    return changed;
}

static void use_every_register(void) {
    for (;;)
        changed_by_switch(1000, &guest, &host);
}

#define REGISTERS                                                                                  \
    "Save rbx, rbp and r12 to r15 on x86-64, or x19 to x30 and d8 to d15 on arm64, and restore\n"  \
    "each from where it was saved."

CHECK(callee_saved_registers_survive_a_switch, REGISTERS) {
    aw_context_make(&guest, memory[0], AW_STACK_SIZE, use_every_register);
    for (int i = 0; i < 3; i++)
        EXPECT(changed_by_switch(i, &host, &guest), 0, REGISTERS);
}

static void first(void) {
    note("first");
    aw_context_switch(&guest, &other);
    note("first-again");
    aw_context_switch(&guest, &host);
}

static void second(void) {
    note("second");
    aw_context_switch(&other, &guest);
}

CHECK(any_context_can_switch_to_any_other,
      "All that a context needs belongs in it or on its stack, and not in a global.") {
    aw_context_make(&guest, memory[0], AW_STACK_SIZE, first);
    aw_context_make(&other, memory[1], AW_STACK_SIZE, second);
    aw_context_switch(&host, &guest);
    expect_notes("first second first-again", "Two contexts were made before either ran.");
}

CHECK(stacks_are_whole_and_are_given_back,
      "The guard goes below the AW_STACK_SIZE bytes, and is no part of them.") {
    char *one = aw_stack_alloc(), *two = aw_stack_alloc();
    EXPECT(one && two, true, "There is room for two stacks.");
    memset(one, 1, AW_STACK_SIZE);
    memset(two, 2, AW_STACK_SIZE);
    EXPECT(one[0] + one[AW_STACK_SIZE - 1], 2, "Two stacks overlap.");
    aw_stack_free(one);
    aw_stack_free(two);
    long before = status_field("VmSize");
    for (int i = 0; i < 2000; i++)
        aw_stack_free(aw_stack_alloc());
    EXPECT(status_field("VmSize") - before < 200 * 1024, true,
           "2,000 stacks were made and freed, but their memory was neither returned nor reused.\n"
           "munmap takes the address and the size that mmap had, with the guard.");
}

CHECK(no_room_for_a_stack_is_null, "mmap fails with MAP_FAILED, which is not NULL.") {
    monitor_fail_allocation(1);
    void *stack = aw_stack_alloc();
    if (monitor_fail_allocation(0))
        EXPECT(stack == NULL, true, "There was no memory. mmap says so with MAP_FAILED, not NULL.");
    else
        aw_stack_free(stack);
}

CHECK(the_list_is_first_in_first_out, "Appending sets four pointers, and removing sets four.") {
    struct member {
        int number;
        aw_link link;
    } members[4];
    aw_link list;
    aw_list_init(&list);
    EXPECT(aw_list_empty(&list), true, "Nothing has joined yet.");
    for (int i = 0; i < 4; i++) {
        members[i].number = i;
        aw_list_append(&list, &members[i].link);
    }
    aw_list_remove(&members[1].link);
    aw_list_remove(&members[2].link);
    aw_link *removed = &members[1].link;
    EXPECT(removed->next == removed && removed->previous == removed, true,
           "A link that has been removed is linked to itself.");
    aw_list_remove(removed);
    aw_list_append(&list, &members[2].link);
    for (int i = 0; i < 9 && !aw_list_empty(&list); i++) {
        note("%d", aw_container(list.next, struct member, link)->number);
        aw_list_remove(list.next);
    }
    expect_notes("0 3 2", "0 to 3 joined. Then 1 left, 2 left, 1 left again, and 2 came back.");
}

#define STEP 6
#include "../scenarios/perform.h"
SCENARIOS(random_scenarios_with_switches, 300)
