// What kernels call in place of the instruction on an x86-64 CPU that lacks fused multiply-add; see
// compiler/object/native_fma.c. The operands are three words on the stack, and the result replaces
// the last. Every register is kept but the flags.
#ifdef __x86_64__

    .text

.macro DEFINE name, function
    .globl \name
    .type \name, %function
\name:
    .cfi_startproc
    .cfi_undefined %rip // its caller has no description of this stretch
    pushq %rbp
    movq %rsp, %rbp
    .irp register, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11
    pushq %\register
    .endr
    subq $512, %rsp
    andq $-16, %rsp
    fxsave (%rsp)
    movsd 16(%rbp), %xmm0
    movsd 24(%rbp), %xmm1
    movsd 32(%rbp), %xmm2
    call \function@PLT
    movsd %xmm0, 32(%rbp)
    fxrstor (%rsp)
    leaq -72(%rbp), %rsp
    .irp register, r11, r10, r9, r8, rdi, rsi, rdx, rcx, rax, rbp
    popq %\register
    .endr
    ret
    .cfi_endproc
    .size \name, . - \name
.endm

    DEFINE cusim_abi_fma_s, fmaf
    DEFINE cusim_abi_fma_d, fma

#endif

    .section .note.GNU-stack, "", %progbits
