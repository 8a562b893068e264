/* Composes frames that another machine's Python made. See snapshots.py for what it reads.
 *
 * It writes the name of its instruction set on a line, and then each frame's pixels. */
#include <stdio.h>
#include <stdlib.h>

#include "draw/api.h"

int main(int count, char **arguments) {
    FILE *in = count == 3 ? fopen(arguments[1], "rb") : NULL;
    FILE *out = in ? fopen(arguments[2], "wb") : NULL;
    if (!out) return 2;
    fputs(tw_instruction_set(), out), fputc('\n', out);
    tw_set_threads(3, 1);
    struct {
        uint64_t size, pointer_count, frame, passes, pass_count;
    } head;
    while (fread(&head, sizeof head, 1, in)) {
        char *memory = malloc(head.size);
        if (!memory || !fread(memory, head.size, 1, in)) return 1;
        for (uint64_t at; head.pointer_count--; *(uintptr_t *)(memory + at) += (uintptr_t)memory)
            if (!fread(&at, sizeof at, 1, in)) return 1;
        const tw_frame *frame = (void *)(memory + head.frame);
        if (tw_compose(frame, (void *)(memory + head.passes), head.pass_count) < 0) return 1;
        fwrite(frame->pixels, sizeof *frame->pixels, (size_t)frame->width * frame->height, out);
        free(memory);
    }
    return fclose(out);
}
