/* lambdice: tabletop dice, over the JSON protocol of docs/reference/protocol.md.
 *
 * Every function may be called from any thread, and takes NULL for any pointer.
 */

#ifndef LAMBDICE_H
#define LAMBDICE_H

#ifdef __cplusplus
extern "C" {
#endif

/* Holds settings, scripts, and the engines that requests name. */
typedef struct lambdice_engine lambdice_engine;

/* A new engine, to be given to lambdice_engine_free. */
lambdice_engine *lambdice_engine_new(void);

/* Answers one request: a JSON object in UTF-8, ending in a zero byte.
 *
 * The reply is such an object too, to be given to lambdice_reply_free. It is never NULL. Whatever goes wrong, it has
 * an "error". Requests to one engine from several threads take turns.
 */
char *lambdice_request(lambdice_engine *engine, const char *request);

/* Stops each request that has been made of this engine and has not been answered. Its reply is an error of the kind
 * "interrupted". Later requests are not affected.
 */
void lambdice_cancel(lambdice_engine *engine);

/* Frees a reply. */
void lambdice_reply_free(char *reply);

/* Frees an engine. No other call may be using it. */
void lambdice_engine_free(lambdice_engine *engine);

#ifdef __cplusplus
}
#endif

#endif
