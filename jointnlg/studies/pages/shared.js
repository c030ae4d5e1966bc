// What both pages need: the link to the server, the participant, and drafts of forms.
// Whatever comes from the server is set as text, never as markup.

export const byId = (id) => document.getElementById(id);

const POLL = 2000; // ms between looks at the server, while nothing else is sent
const POLL_AWAY = 500;
const SLOW = 1000; // after which the page says that it is waiting
const TIMEOUT = 10000;
const SETTLE = 500; // for which a new screen ignores the second half of a double click
const AWAY = "The server does not answer. Nothing is lost, and this page will go on when it is back.";
const DRAFT = `jointnlg-draft ${location.pathname}`;

// A screen reader says a live region again whenever it is written to, even with the same text.
export function setText(id, text) {
  if (byId(id).textContent !== text) byId(id).textContent = text;
}

function say(trouble) {
  setText("trouble", trouble);
  byId("trouble").hidden = !trouble;
}

// Gives the answer and its status. The status is 0 if the server did not answer, or a proxy did.
async function request(path, body) {
  const post = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  try {
    const response = await fetch(`api/${path}`, { ...post, signal: AbortSignal.timeout(TIMEOUT) });
    return { answer: await response.json(), status: response.status };
  } catch {
    return { status: 0 };
  }
}

// Keeps a page in step with the server. Nothing is ever sent again unasked: after a failure the
// page takes no input until it has fetched the state, which shows whether the request arrived.
export class Session {
  state = {};
  away = false;
  busy = false;
  lagged = false; // whether the last answer was slow
  settling = false;
  #render;
  #sent = 0;
  #poll;
  #settled;
  #unanswered; // the form as it was when it was sent, if no answer came
  // Whoever opens the page anew after a finished session may be someone else, and is asked.
  #stranger = performance.getEntriesByType("navigation")[0]?.type === "navigate";

  constructor(render) {
    this.#render = render;
    buildScales();
    history.scrollRestoration = "manual";
    const on = (name, handle) => document.querySelectorAll(`[data-${name}]`).forEach((button) => (button.onclick = handle));
    on("start", () => (this.#stranger ? this.#ask("returning") : this.#start()));
    on("known", () => this.#know());
    on("new", async () => (await this.#leave()) && this.#start());
    on("again", () => this.#start());
    on("leave", () => (this.state.phase === "thanks" ? this.#leave() : this.#ask("handover")));
    on("hand-over", () => this.#leave());
    on("close", (event) => event.target.closest("dialog").close());
    byId("form").addEventListener("input", () => saveDraft(this.state.id));
    addEventListener("pageshow", (event) => event.persisted && this.refresh());
    addEventListener("focus", () => this.refresh());
  }

  #ask(dialog) {
    byId(dialog).showModal();
    this.settle(true);
  }

  #start() {
    return this.send("start", { scripted: !!navigator.webdriver });
  }

  #leave() {
    document.querySelector("dialog[open]")?.close();
    return this.send("leave", {});
  }

  #know() {
    byId("returning").close();
    this.#stranger = false;
    this.#show(this.state);
  }

  // Sends one request, unless another is under way. Tells whether it was accepted.
  async send(path, body) {
    if (this.busy || this.away) return false;
    [this.busy, this.#sent] = [true, this.#sent + 1];
    const slow = setTimeout(() => say("Waiting for the server…"), SLOW);
    const [began, form] = [performance.now(), JSON.stringify(formValues())];
    const { answer, status } = await request(path, { ...body, id: this.state.id ?? "" });
    clearTimeout(slow);
    [this.busy, this.lagged] = [false, performance.now() - began > SLOW];
    if (status === 200) {
      this.#stranger = false;
      this.#setAway("");
      this.#show(answer, body.action);
    } else if ([404, 409].includes(status)) {
      this.#setAway("");
      await this.refresh();
    } else if (answer?.error) {
      say(answer.error);
    } else {
      this.#unanswered = form;
      this.#setAway(AWAY);
    }
    this.#pollLater();
    return status === 200;
  }

  async refresh() {
    if (!navigator.cookieEnabled) return say("This study needs a cookie, to know which answers are yours. Please allow cookies, and reload.");
    const sent = this.#sent;
    const { answer, status } = this.busy ? {} : await request("state");
    if (sent === this.#sent && !this.busy) {
      if (status !== 200) this.#setAway(answer?.error ?? AWAY);
      else this.#catchUp(answer);
    }
    this.#pollLater();
  }

  #catchUp(state) {
    const edited = this.#unanswered && this.#unanswered !== JSON.stringify(formValues());
    const movedOn = state.id !== this.state.id || state.phase !== this.state.phase;
    if (this.away) this.#setAway("");
    if (edited && movedOn) say("Your answer had been stored before the connection was lost, so the later change was not.");
    this.#unanswered = null;
    if (JSON.stringify(state) !== JSON.stringify(this.state)) this.#show(state);
  }

  #pollLater() {
    clearTimeout(this.#poll);
    this.#poll = setTimeout(() => this.refresh(), this.away ? POLL_AWAY : POLL);
  }

  #setAway(trouble) {
    say(trouble);
    this.away = Boolean(trouble);
    document.body.classList.toggle("away", this.away);
    for (const button of document.querySelectorAll("main button")) button.disabled = this.away;
  }

  #show(state, action) {
    const before = this.state;
    this.state = state;
    this.#stranger &&= state.phase === "thanks";
    const section = byId(this.#stranger ? "welcome" : state.phase);
    const fresh = section.hidden || state.id !== before.id;
    for (const each of document.querySelectorAll("main > section")) each.hidden = each !== section;
    byId("who").hidden = !state.person || this.#stranger;
    byId("person").textContent = `Participant ${state.person}`;
    byId("more").hidden = !state.more;
    byId("no-more").hidden = Boolean(state.more);
    if (fresh) loadDraft(state.id, section.contains(byId("form")));
    this.#render(state, before, action);
    if (fresh) {
      // Only a first visit puts the focus on a button, so that a second Enter presses none.
      section.querySelector(before.phase || section.id !== "welcome" ? "[tabindex]" : "[data-start]")?.focus({ preventScroll: true });
      scrollTo(0, 0);
    }
    if (before.phase && (fresh || state.turn !== before.turn)) this.settle(true);
  }

  settle(settling) {
    document.body.classList.toggle("settling", (this.settling = settling));
    clearTimeout(this.#settled);
    if (settling) this.#settled = setTimeout(() => this.settle(false), SETTLE);
  }
}

export const formValues = () => Object.fromEntries(new FormData(byId("form")));

function saveDraft(id) {
  try {
    localStorage.setItem(DRAFT, JSON.stringify({ id, values: formValues() }));
  } catch {} // The browser may refuse storage. The form works without it.
}

// Fills the form with what was entered for this game or pair. Any other draft is deleted.
function loadDraft(id, wanted) {
  byId("form").reset();
  try {
    const draft = JSON.parse(localStorage.getItem(DRAFT));
    if (!wanted || draft?.id !== id) return localStorage.removeItem(DRAFT);
    for (const [name, value] of Object.entries(draft.values)) byId("form").elements[name].value = value;
  } catch {}
}

// Fills each .scale with radio buttons, labelled as its data-labels say and numbered from 1.
function buildScales() {
  for (const scale of document.querySelectorAll(".scale")) {
    scale.dataset.labels.split("|").forEach((text, index) => {
      const input = document.createElement("input");
      Object.assign(input, { type: "radio", name: scale.dataset.name, value: index + 1, required: true });
      scale.appendChild(document.createElement("label")).append(input, text);
    });
  }
}
