import { counted, describeWay } from "./describe.js";
import { Scene } from "./scene.js";
import { Session, byId, formValues, setText } from "./shared.js";

const KEYS = {
  arrowup: "forward", w: "forward", arrowdown: "back", s: "back", arrowleft: "left", a: "left",
  arrowright: "right", d: "right", e: "use", h: "help", " ": "done", enter: "done",
  u: "up", pageup: "up", j: "down", pagedown: "down",
};
const CLIMBS = ["up", "down"];
const REPLIES = ["done", "help", "use"]; // which can end a turn
const ENDINGS = {
  won: (state) => (state.hunt ? "The trophy is yours!" : "You have arrived!"),
  alarm: () => "You set off an alarm!",
  "out of turns": () => "You have run out of turns.",
};

const [scene, place] = [new Scene(byId("scene")), new Scene(byId("place"))];
const waiting = [];
let last = "done"; // the last action. Start counts as Done, since the same keys press both.

function render(state, before, action) {
  document.body.dataset.step = state.step ?? "";
  const rules = { hunt: state.hunt, walk: !state.hunt, "no-compass": !state.compass };
  for (const each of document.querySelectorAll("[data-if]")) each.hidden = !rules[each.dataset.if];
  byId("show-rules").hidden = state.phase !== "playing";
  if (state.phase === "playing") renderTurn(state, state.turn !== before.turn, action);
  else last = "done";
  if (state.phase === "questions") renderEnding(state);
}

function renderEnding(state) {
  const where = state.ending === "won" ? "You were led to" : "The guide was leading you to";
  byId("ending").textContent = ENDINGS[state.ending](state);
  byId("tally").textContent = `${state.goal && !state.hunt ? `${where}: ${state.goal}. ` : ""}You used ${counted(state.turn, "turn")}.`;
  byId("place").hidden = !state.view;
  if (state.view) place.show(state);
}

function renderTurn(state, isNew, action) {
  const { view, walked, paces, code } = state;
  const stretch = walked ? `${counted(Math.abs(walked), "step")} ${walked < 0 ? "back" : "straight"}, ` : "";
  const progress = code && (code[0] < code[1] ? `The safe's code: ${code[0]} of ${code[1]} entered.` : "The safe is open.");
  setText("turn", `Turn ${state.turn} of ${state.limit}${state.turn < state.limit ? "" : ", your last"}`);
  setText("words", state.words);
  setText("steps", stretch ? `${stretch}${paces} in all` : `${counted(paces, "step")} in all`);
  setText("way", stretch + describeWay(view));
  setText("notice", state.notice || progress || "");
  byId("use-verb").textContent = view.controls.some(({ noun }) => noun === "trophy") ? "Take" : "Press";
  for (const way of CLIMBS) {
    const floor = view.climbs?.[way];
    if (!floor && document.activeElement === byId(way)) byId("guide").focus();
    byId(way).hidden = !floor;
    byId(way).title = byId(way).ariaLabel = floor ? `Go ${way}: ${floor}` : "";
  }
  scene.show(state, action);
  const flash = (id) => byId(id).animate({ backgroundColor: ["#5c4a1c", "#1b232e"] }, { duration: 600, easing: "steps(4)" });
  if (isNew) flash("guide");
  if (action && state.notice) flash("notice");
}

const session = new Session(render);

// Actions go one at a time. Those that were typed ahead are dropped if the player could not have
// seen where they lead: after a new instruction, a failure or a slow answer.
async function act(action) {
  if (session.state.phase !== "playing" || session.away) return;
  if (session.settling && action === last && REPLIES.includes(action)) return;
  if (waiting.push(action) > 1) return;
  while (waiting.length) {
    const { turn, step } = session.state;
    session.settle(false);
    const taken = await session.send("action", { step, action: (last = waiting[0]) });
    const goesOn = taken && !session.lagged && session.state.phase === "playing" && session.state.turn === turn && last !== "done";
    if (last === "done") session.settle(true); // An ignored Done may be half of a double click too.
    waiting.splice(0, goesOn ? 1 : Infinity);
  }
}

addEventListener("keydown", (event) => {
  const action = KEYS[event.key.toLowerCase()];
  if (!action || session.state.phase !== "playing" || event.ctrlKey || event.metaKey || event.altKey) return;
  if (document.querySelector("dialog[open]")) return;
  if (action === "done" && !event.repeat && event.target.matches("button:focus-visible")) return;
  if (CLIMBS.includes(action) && byId(action).hidden && !waiting.length) return;
  if (action === "use" && !session.state.hunt) return;
  event.preventDefault();
  if (!event.repeat || (!waiting.length && ["forward", "back"].includes(action))) act(action);
});
for (const button of document.querySelectorAll("[data-action]")) {
  button.onclick = (event) => {
    if (event.detail) button.blur(); // so that the space bar still means "done" after a click
    act(button.dataset.action);
  };
}
byId("show-rules").onclick = () => {
  byId("reminder").firstElementChild.replaceChildren(...[...byId("rules").children].map((each) => each.cloneNode(true)));
  byId("reminder").showModal();
};
for (const dialog of document.querySelectorAll("dialog")) {
  dialog.onclose = () => session.state.phase === "playing" && byId("guide").focus();
}
byId("form").onsubmit = (event) => {
  event.preventDefault();
  const { comment, ...scales } = formValues();
  const answers = Object.entries(scales).map(([name, value]) => [name, Number(value)]);
  session.send("questionnaire", { ...Object.fromEntries(answers), comment: comment.replace(/\p{Cs}/gu, "\ufffd") });
};

session.refresh();
