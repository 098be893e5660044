/* Start-up, output, and the report of what memory was used. */
#include "board.h"

#include <stdint.h>

enum { SYS_WRITEC = 0x03, SYS_WRITE0 = 0x04, SYS_EXIT_EXTENDED = 0x20, APPLICATION_EXIT = 0x20026 };
#define CPACR (*(volatile uint32_t *)0xE000ED88)
#define PAINT 0xC5C5C5C5u

extern char library_start[], library_end[], flash_end[];
extern uint32_t bss_start[], bss_end[], stack_top[];

static void semihost(int operation, const void *argument) {
  register int r0 __asm__("r0") = operation;
  register const void *r1 __asm__("r1") = argument;
  __asm__ volatile("bkpt 0xab" : "+r"(r0) : "r"(r1) : "memory");
}

static void quit(int code) {
  const uint32_t reason[] = {APPLICATION_EXIT, (uint32_t)code};
  for (;;) semihost(SYS_EXIT_EXTENDED, reason);
}

void board_write(const char *bytes, size_t len) {
  for (size_t at = 0; at < len; at++) semihost(SYS_WRITEC, bytes + at);
}

void board_print(const char *text) { semihost(SYS_WRITE0, text); }

void board_print_number(size_t number) {
  char digits[10], *end = digits + sizeof digits, *first = end;
  do *--first = (char)('0' + number % 10);
  while (number /= 10);
  board_write(first, (size_t)(end - first));
}

static void report(const char *what, const volatile void *start, const volatile void *end) {
  board_print(what);
  board_print(": ");
  board_print_number((uintptr_t)end - (uintptr_t)start);
  board_print(" bytes\n");
}

void board_reset(void) {
  volatile uint32_t *word, *stack_pointer;
  CPACR |= 0xFu << 20; /* The hard-float ABI may use the FPU's registers to copy. */
  __asm__ volatile("mov %0, sp" : "=r"(stack_pointer));
  for (word = bss_start; word < bss_end; word++) *word = 0;
  /* Whatever paint is left at the end was never reached by the stack. */
  for (; word < stack_pointer; word++) *word = PAINT;

  int code = main();

  for (word = bss_end; *word == PAINT;) word++;
  report("flash", 0, flash_end);
  report("flash of the library", library_start, library_end);
  report("static RAM", bss_start, bss_end);
  report("peak stack", word, stack_top);
  quit(code);
}

static void fault(void) { quit(99); }

__attribute__((section(".vectors"), used)) static const struct {
  uint32_t *stack;
  void (*handlers[3])(void);
} vectors = {stack_top, {board_reset, fault, fault}};
