/* A Cortex-M4 with 32 KB of RAM in all. The library's code is kept together, to be measured. */
MEMORY {
  FLASH (rx) : ORIGIN = 0, LENGTH = 1024K
  RAM (rw) : ORIGIN = 0x20000000, LENGTH = 32K
}
ENTRY(board_reset)

SECTIONS {
  .vectors : { KEEP(*(.vectors)) } > FLASH
  .library : {
    library_start = .;
    *.a:*(.text* .rodata*)
    library_end = .;
  } > FLASH
  .text : { *(.text* .rodata*) flash_end = .; } > FLASH
  .data : { *(.data*) } > RAM AT > FLASH
  .bss : ALIGN(8) { bss_start = .; *(.bss*) . = ALIGN(8); bss_end = .; } > RAM
  /DISCARD/ : { *(.ARM.exidx* .ARM.extab*) }
  stack_top = ORIGIN(RAM) + LENGTH(RAM);
  ASSERT(SIZEOF(.data) == 0, "board_reset copies no .data")
}
