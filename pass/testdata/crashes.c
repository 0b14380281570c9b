#include <stdio.h>
#include <stdlib.h>

int *volatile nowhere;
volatile int zero, sink;

static int overflow(int index) {
    int *volatile cells = calloc(2, sizeof *cells);
    return cells[index]; // overflows
}

int relay(int index) {
    int value = overflow(index); // relays
    sink = value;
    return value;
}

int main(void) {
    int choice = getchar(), value;
    if (choice == 'n') {
        value = *nowhere; // loads
        choice = 1; // after the load
        sink = value + choice;
    } else if (choice == 'd') {
        value = choice / zero; // divides
        choice = 2; // after the division
        sink = value + choice;
    } else if (choice == 'o') {
        relay(choice - 'm');
    }
    return 0;
}
