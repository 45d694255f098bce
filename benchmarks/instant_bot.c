/* As little as a bot can do: accept every play, and put down its first card under the first claim.
   It leans on the referee's key order, which a real bot must not. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

int main(void) {
    static char line[1 << 16];
    char reply[96];
    while (fgets(line, sizeof line, stdin)) {
        const char *id = strstr(line, "\"id\":");
        if (!id) break;
        int digits = (int)strcspn(id += 5, ",}"), length;
        const char *claims = strstr(line, "\"claims\":[\"");
        if (claims) {
            const char *hand = strstr(line, "\"hand_sizes\"");
            while (*hand != '[') hand--;
            length = sprintf(reply, "{\"id\":%.*s,\"action\":\"play\",\"claim\":\"%c\",\"cards\":[\"%.2s\"]}\n",
                             digits, id, claims[11], hand + 2);
        } else {
            length = sprintf(reply, "{\"id\":%.*s,\"action\":\"accept\"}\n", digits, id);
        }
        if (write(1, reply, length) != length) break;
    }
    return 0;
}
