import { Scene, describe } from "./scene.js";
import { buildScales, byId, onStart, request, showPhase } from "./shared.js";

const KEYS = {
  arrowup: "forward", w: "forward", arrowdown: "back", s: "back", arrowleft: "left", a: "left",
  arrowright: "right", d: "right", e: "use", h: "help", " ": "done", enter: "done",
  u: "up", pageup: "up", j: "down", pagedown: "down",
};
const CLIMBS = ["up", "down"];
const ENDINGS = {
  won: (state) => (state.hunt ? "The trophy is yours!" : "You have arrived!"),
  alarm: () => "You set off an alarm!",
  "out of turns": () => "Your guide has run out of turns.",
};

const scene = new Scene(byId("scene"));
const waiting = [];
let state = {};
let steps = 0; // in a straight line, so that the player need not count

function show(next, action) {
  if (!next) return;
  const newTurn = next.turn !== state.turn;
  const moved = JSON.stringify(next.view) !== JSON.stringify(state.view);
  steps = newTurn || !["forward", "back"].includes(action) ? 0 : steps + moved;
  state = next;
  showPhase(state.phase);
  document.body.dataset.step = state.step ?? "";
  if (state.phase === "playing") {
    byId("turn").textContent = `Your guide, turn ${state.turn}`;
    byId("words").textContent = state.words;
    byId("steps").textContent = steps ? `${steps} step${steps === 1 ? "" : "s"}` : "";
    byId("use").hidden = !state.hunt;
    for (const way of CLIMBS) {
      const floor = state.view.climbs?.[way];
      byId(way).hidden = !floor;
      byId(way).title = byId(way).ariaLabel = floor ? `Go ${way}: ${floor}` : "";
    }
    byId("scene").setAttribute("aria-label", describe(state.view));
    scene.show(state.view, action);
    if (newTurn) byId("guide").animate({ backgroundColor: ["#5c4a1c", "#1b232e"] }, 600);
  } else if (state.phase === "welcome") {
    byId("signs").hidden = !state.signs;
    byId("no-compass").hidden = state.compass;
  } else if (state.phase === "questions") {
    byId("ending").textContent = ENDINGS[state.ending](state);
    byId("tally").textContent = `That took ${state.turn} turn${state.turn === 1 ? "" : "s"}.`;
  }
}

// Actions go one at a time. Any that were typed ahead of a new instruction are dropped.
async function act(action) {
  if (state.phase !== "playing" || waiting.push(action) > 1) return;
  while (waiting.length) {
    const turn = state.turn;
    show(await request("action", { step: state.step, action: waiting[0] }), waiting[0]);
    waiting.splice(0, state.turn === turn && state.phase === "playing" ? 1 : Infinity);
  }
}

addEventListener("keydown", (event) => {
  const action = KEYS[event.key.toLowerCase()];
  if (!action || state.phase !== "playing" || event.ctrlKey || event.metaKey || event.altKey) return;
  if (action === "done" && event.target.matches("#pads button:focus-visible")) return;
  if (CLIMBS.includes(action) && byId(action).hidden && !waiting.length) return;
  event.preventDefault();
  if (!event.repeat || (!waiting.length && ["forward", "back"].includes(action))) act(action);
});
for (const button of document.querySelectorAll("[data-action]")) {
  button.onclick = (event) => {
    if (event.detail) button.blur(); // so that the space bar still means "done" after a click
    act(button.dataset.action);
  };
}
byId("form").onsubmit = async (event) => {
  event.preventDefault();
  const { comment, ...scales } = Object.fromEntries(new FormData(event.target));
  const answers = Object.entries(scales).map(([name, value]) => [name, Number(value)]);
  const next = await request("questionnaire", { ...Object.fromEntries(answers), comment });
  if (next) event.target.reset();
  show(next);
};

buildScales();
onStart(show);
show(await request("state"));
