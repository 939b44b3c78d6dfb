// The worker, which answers each roll with its mean.

import { DiceError, odds } from "lambdice";

onmessage = ({ data: { text, vars } }) => {
  try {
    const solved = odds(text, { vars, timeoutMs: 2000 });
    postMessage(solved.mean);
    solved.free();
  } catch (error) {
    if (!(error instanceof DiceError)) throw error;
    postMessage(null);
  }
};
