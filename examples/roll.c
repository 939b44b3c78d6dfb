/* Rolls through the C library, and stops a long question from another thread. docs/guides/c.md says how to build it. */

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "lambdice.h"

static atomic_bool is_answered;

/* Prints the reply to a request, and fails unless it has this in it. A real host would use a JSON library. */
static void ask(lambdice_engine *engine, const char *request, const char *expected) {
    char *reply = lambdice_request(engine, request);
    int is_right = strstr(reply, expected) != NULL;
    printf("%.160s\n", reply);
    lambdice_reply_free(reply);
    if (!is_right) {
        fprintf(stderr, "expected %s\n", expected);
        exit(EXIT_FAILURE);
    }
}

static void *keep_cancelling(void *engine) {
    const struct timespec pause = {.tv_nsec = 50 * 1000 * 1000};
    while (!atomic_load(&is_answered)) {
        nanosleep(&pause, NULL);
        lambdice_cancel(engine);
    }
    return NULL;
}

int main(void) {
    lambdice_engine *engine = lambdice_engine_new();
    ask(engine, "{\"op\": \"configure\", \"vars\": {\"dex\": 3}, \"seed\": 7}", "\"ok\":true");
    ask(engine, "{\"op\": \"roll\", \"expr\": \"4d6kh3 + dex\"}", "4d6kh3 (~2~, 4, 3, 5) + dex (3) = 15");
    ask(engine, "{\"op\": \"odds\", \"expr\": \"2d6\", \"at_least\": 10}", "\"fraction\":\"1/6\"");

    /* Every mistake gets a reply. */
    ask(engine, "{\"op\": \"roll\", \"expr\": \"1d20 + luck\"}", "\"kind\":\"unbound\"");
    ask(engine, "{\"op\": \"roll\", \"expr\": \"1d6 \xff\"}", "not UTF-8");
    ask(engine, NULL, "null pointer");
    ask(NULL, "{\"op\": \"version\"}", "null pointer");

    pthread_t canceller;
    if (pthread_create(&canceller, NULL, keep_cancelling, engine) != 0) {
        return EXIT_FAILURE;
    }
    ask(engine, "{\"op\": \"sim\", \"expr\": \"1000d6\", \"trials\": 1000000000000}", "\"kind\":\"interrupted\"");
    atomic_store(&is_answered, 1);
    pthread_join(canceller, NULL);
    ask(engine, "{\"op\": \"total\", \"expr\": \"2d1 + dex\"}", "\"total\":5");

    lambdice_engine_free(engine);
    return EXIT_SUCCESS;
}
