/* Always plays move 0: one card of the lowest rank that fits.
 *
 * It needs no JSON library, because a message that wants an answer has "id" as its second key.
 */
#define _POSIX_C_SOURCE 200809L
#include <stdio.h>
#include <string.h>
#include <unistd.h>

int main(void) {
    static const char ending[] = ",\"move\":0}\n";
    char *line = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, stdin) > 0) {
        const char *second_key = strchr(line, ',');
        if (!second_key || strncmp(second_key, ",\"id\":", 6) != 0) continue;

        char answer[64] = "{\"id\":";
        size_t length = 6;
        for (const char *digit = second_key + 6; *digit >= '0' && *digit <= '9' && length < 32;)
            answer[length++] = *digit++;
        memcpy(answer + length, ending, sizeof ending); /* "hello" ignores the move. */
        if (write(STDOUT_FILENO, answer, length + sizeof ending - 1) < 0) return 1;
    }
    return 0;
}
