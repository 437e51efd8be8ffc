/* A bare-metal RV32I program: code and data from address 0, then the heap, and the stack below tohost. */
OUTPUT_ARCH(riscv)
ENTRY(_start)

MEMORY { ram (rwx) : ORIGIN = 0, LENGTH = 0x3ffc0 }

PHDRS {
    text PT_LOAD FLAGS(5);
    data PT_LOAD FLAGS(6);
    tls PT_TLS;
}

SECTIONS {
    .text : { KEEP(*(.text.start)) *(.text .text.*) } > ram :text
    .rodata : { *(.rodata .rodata.*) } > ram :text
    .init_array : ALIGN(4) {
        __init_array_start = .;
        KEEP(*(.preinit_array SORT_BY_INIT_PRIORITY(.init_array.*)))
        KEEP(*(.init_array))
        __init_array_end = .;
    } > ram :text

    .data : ALIGN(16) { *(.data .data.*) } > ram :data
    .sdata : {
        __global_pointer$ = . + 0x800;
        *(.srodata .srodata.* .sdata .sdata.* .got .got.*)
    } > ram :data

    /* The one thread uses the image of its thread-local data in place, so .bss must step over .tbss. */
    .tdata : ALIGN(16) { *(.tdata .tdata.*) } > ram :data :tls
    .tbss : { *(.tbss .tbss.* .tcommon) } > ram :data :tls
    __tls_base = SIZEOF(.tdata) ? ADDR(.tdata) : ADDR(.tbss);
    .bss (NOLOAD) : ALIGN(16) {
        . += SIZEOF(.tbss) ? ADDR(.tbss) + SIZEOF(.tbss) - __tls_base : 0;
        *(.sbss .sbss.* .scommon .bss .bss.* COMMON)
    } > ram :data

    PROVIDE(__stack_size = 16K);
    __stack_top = ORIGIN(ram) + LENGTH(ram);
    __heap_start = ALIGN(16);
    __heap_end = __stack_top - __stack_size;
    tohost = __stack_top;
    ASSERT(__heap_start <= __heap_end, "the program and its stack do not fit in 256 KiB")
}
