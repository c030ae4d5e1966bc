// What both pages need. Whatever comes from the server is set as text, never as markup.

export const byId = (id) => document.getElementById(id);

export function showPhase(phase) {
  for (const section of document.querySelectorAll("main > section")) {
    const appears = section.hidden && section.id === phase;
    section.hidden = section.id !== phase;
    if (appears) section.querySelector("[data-first]")?.focus();
  }
}

// Gives the state that follows. Where the server has moved on, it gives the state as it is.
export async function request(path, body) {
  const options = body && {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  };
  for (;;) {
    const response = await fetch(`/api/${path}`, options).catch(() => null);
    const answer = await response?.json().catch(() => null);
    byId("trouble").hidden = Boolean(answer && response.ok);
    if (answer && response.ok) return answer;
    if (answer && body && [404, 409].includes(response.status)) return request("state");
    byId("trouble").textContent = answer?.error ?? "The server does not answer. Trying again…";
    if (answer && response.status < 500) return null;
    await new Promise((resolve) => setTimeout(resolve, 1500));
  }
}

export function onStart(show) {
  for (const button of document.querySelectorAll("[data-start]")) {
    button.onclick = async () => show(await request("start", { scripted: !!navigator.webdriver }));
  }
}

// Fills each .scale with radio buttons, labelled as its data-labels say and numbered from 1.
export function buildScales() {
  for (const scale of document.querySelectorAll(".scale")) {
    scale.dataset.labels.split("|").forEach((text, index) => {
      const input = document.createElement("input");
      Object.assign(input, { type: "radio", name: scale.dataset.name, value: index + 1, required: true });
      scale.appendChild(document.createElement("label")).append(input, text);
    });
  }
}
