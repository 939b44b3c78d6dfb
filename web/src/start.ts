/** Starts the first worker. It is a script of its own, so that the engine loads while the rest of the page does. */

import { Job } from "./job";

export const firstJob = new Job();
void firstJob.warm();
