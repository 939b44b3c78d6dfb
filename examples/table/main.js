// Dice tumble for a while, as 3D dice do, and the roll waits for them. Several rolls may be in the air at once.

import { DiceError, Engine, init, Wanted } from "lambdice";

const character = { str: 3, dex: 2 };
const [form, tray, log] = ["form", "#tray", "#log"].map((selector) => document.querySelector(selector));
const engine = init().then(() => new Engine({ timeoutMs: 1000, maxDice: 100 }));

/** Shows a die until it comes to rest, and gives its face. */
async function tumble({ sides, faces }) {
  const die = tray.appendChild(document.createElement("span"));
  let place;
  for (let bounce = 0; bounce < 8; bounce++) {
    place = Math.floor(Math.random() * sides);
    die.textContent = faces?.[place] ?? place + 1;
    await new Promise((resolve) => setTimeout(resolve, 50));
  }
  die.remove();
  return faces?.every(Number.isInteger) ? faces[place] : place + 1;
}

async function breakdown(text) {
  try {
    let turn = (await engine).start(text, { vars: character, format: "html" });
    while (turn instanceof Wanted) {
      const wanted = turn;
      turn = wanted.resume(await Promise.all(Array.from({ length: wanted.count }, () => tumble(wanted))));
    }
    return turn.text;
  } catch (error) {
    if (error instanceof DiceError) return error.render("html");
    throw error;
  }
}

// Odds may take a while, so a worker finds them.
const worker = new Worker(new URL("./odds.js", import.meta.url), { type: "module" });
const askOdds = () => worker.postMessage({ text: form.roll.value, vars: character });
worker.onmessage = ({ data: mean }) => (form.querySelector("output").value = mean?.toFixed(2) ?? "");
form.oninput = askOdds;
askOdds();

form.onsubmit = async (event) => {
  event.preventDefault();
  const html = await breakdown(form.roll.value);
  log.appendChild(document.createElement("li")).innerHTML = html;
};
