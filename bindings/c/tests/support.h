// What the tests in C share.

#include "tilecraft.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPECT(truth) expect(truth, #truth, __FILE__, __LINE__)
#define OK(call) EXPECT((call) == TC_OK)
// The call fails with this status, and its message has these words.
#define FAILS(call, status, words) EXPECT((call) == (status) && strstr(tc_last_error(), words))

static inline void expect(bool holds, const char *what, const char *file, int line) {
    if (holds) return;
    fprintf(stderr, "%s:%d: expected %s\nthe last error: %s\n", file, line, what, tc_last_error());
    exit(1);
}

typedef struct {
    uint8_t *bytes;
    size_t length;
} File;

static inline File read_file(const char *path) {
    FILE *stream = fopen(path, "rb");
    EXPECT(stream && fseek(stream, 0, SEEK_END) == 0);
    File file = {NULL, (size_t)ftell(stream)};
    rewind(stream);
    file.bytes = malloc(file.length);
    EXPECT(file.bytes && fread(file.bytes, 1, file.length, stream) == file.length);
    fclose(stream);
    return file;
}
