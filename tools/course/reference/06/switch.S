/* aw_context_switch(from, to): save the callee-saved registers on this stack, change stacks, and
 * restore the ones that were saved there. The caller has looked after all other registers. */
    .text
    .globl aw_context_switch
    .type aw_context_switch, %function
aw_context_switch:
#if defined(__x86_64__)
    push %r15
    push %r14
    push %r13
    push %r12
    push %rbx
    push %rbp
    mov %rsp, (%rdi)
    mov (%rsi), %rsp
    pop %rbp
    pop %rbx
    pop %r12
    pop %r13
    pop %r14
    pop %r15
    ret
#elif defined(__aarch64__)
    stp x29, x30, [sp, #-160]!
    stp x19, x20, [sp, #16]
    stp x21, x22, [sp, #32]
    stp x23, x24, [sp, #48]
    stp x25, x26, [sp, #64]
    stp x27, x28, [sp, #80]
    stp d8, d9, [sp, #96]
    stp d10, d11, [sp, #112]
    stp d12, d13, [sp, #128]
    stp d14, d15, [sp, #144]
    mov x9, sp
    str x9, [x0]
    ldr x9, [x1]
    mov sp, x9
    ldp x19, x20, [sp, #16]
    ldp x21, x22, [sp, #32]
    ldp x23, x24, [sp, #48]
    ldp x25, x26, [sp, #64]
    ldp x27, x28, [sp, #80]
    ldp d8, d9, [sp, #96]
    ldp d10, d11, [sp, #112]
    ldp d12, d13, [sp, #128]
    ldp d14, d15, [sp, #144]
    ldp x29, x30, [sp], #160
    ret
#else
#error "no switch for this processor: use ucontext"
#endif

/* Without this, the linker makes every stack executable. */
    .section .note.GNU-stack, "", %progbits
