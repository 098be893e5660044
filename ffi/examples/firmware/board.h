/* The little that the firmware needs of its board: QEMU's mps2-an386, through semihosting. */
#ifndef BOARD_H
#define BOARD_H
#include <stddef.h>

void board_write(const char *bytes, size_t len);
void board_print(const char *text);
void board_print_number(size_t number);

/* Runs after reset. What it returns is QEMU's exit code. */
int main(void);

#endif
