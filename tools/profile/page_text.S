// Embeds the page, so that the command needs no file beside it.
    .section .rodata
    .globl page_text
page_text:
    .incbin "page.html"
    .byte 0

    .section .note.GNU-stack, "", %progbits
