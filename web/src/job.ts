/** A worker that does its tasks in turn, and is thrown away to stop them. */

import type { News, Progress, Reply, Tasks } from "./messages";

interface Waiting {
  task: [keyof Tasks, ...unknown[]];
  hear?: (progress: Progress) => void;
  settle: (reply?: Reply<unknown>) => void;
}

export class Job {
  #worker?: Worker;
  #games?: Promise<string[]>;
  /** A worker that is still loading is given nothing, so that it need not be thrown away. */
  #isReady = false;
  /** The first is being done, if the worker is ready. */
  #waiting: Waiting[] = [];

  get isBusy(): boolean {
    return this.#waiting.length > 0;
  }

  /** Starts the worker if there is none, and gives the games that it knows. */
  warm(): Promise<string[]> {
    return (this.#games ??= new Promise((resolve) => {
      const worker = (this.#worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" }));
      worker.onmessage = ({ data: news }: MessageEvent<News>) => {
        if (news.is === "read" || news.is === "progress") return this.#waiting[0]?.hear?.(news);
        if (news.is === "ready") resolve(news.games);
        else this.#waiting.shift()?.settle(news);
        this.#isReady = true;
        this.#begin();
      };
      worker.onerror = (event) => {
        const message = `the engine could not run: ${event.message ?? "it did not load"}`;
        const hint = "reload the page; your work is kept";
        this.close({ is: "failed", problem: { severity: "error", kind: "internal", message, hint, remedies: [] } });
      };
    }));
  }

  /** Does a task after any others. It gives nothing if it is stopped. */
  ask<K extends keyof Tasks>(
    name: K,
    given: Parameters<Tasks[K]>,
    hear?: Waiting["hear"],
  ): Promise<Reply<ReturnType<Tasks[K]>> | undefined> {
    return new Promise((settle) => {
      void this.warm();
      this.#waiting.push({ task: [name, ...given], hear, settle: settle as Waiting["settle"] });
      if (this.#isReady && this.#waiting.length === 1) this.#begin();
    });
  }

  /** Stops all of its tasks. */
  stop(): void {
    if (this.#isReady && this.isBusy) this.close();
    else this.#waiting.splice(0).forEach(({ settle }) => settle());
  }

  /** Ends its worker, and gives this reply to any tasks. */
  close(reply?: Reply<never>): void {
    if (this.#worker) this.#worker.onmessage = null;
    this.#worker?.terminate();
    [this.#worker, this.#games, this.#isReady] = [undefined, undefined, false];
    this.#waiting.splice(0).forEach(({ settle }) => settle(reply));
  }

  #begin(): void {
    if (this.#waiting[0]) this.#worker?.postMessage(this.#waiting[0].task);
  }
}
