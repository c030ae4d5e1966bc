import { Session, byId, formValues } from "./shared.js";

const EMPTY = "(This one is empty: the system said nothing.)";

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

function render(state) {
  if (state.phase !== "rating") return;
  byId("left").textContent = `${state.left} to go`;
  byId("act").textContent = state.act;
  byId("shorthand").hidden = !state.meaning.length;
  const parts = state.meaning.flatMap(({ purpose, details }) => [
    element("strong", purpose + (details.length ? ":" : ".")),
    element("ul", ...details.map(([label, value]) => element("li", element("bdi", label), ": ", element("b", element("bdi", value))))),
  ]);
  byId("plain").replaceChildren(...(parts.length ? parts : [element("bdi", state.act)]));
  byId("plain").dir = parts.length ? "ltr" : "auto";
  state.sentences.forEach((text, side) => {
    const empty = !/[^\s\p{Cf}\p{Cc}]/u.test(text);
    byId(`sentence${side}`).textContent = byId("choice").children[side].dataset.text = empty ? EMPTY : text;
    byId("choice").children[side].firstChild.setAttribute("aria-describedby", `sentence${side}`);
    byId(`sentence${side}`).classList.toggle("empty", empty);
  });
}

// The meaning stays at the top while the page scrolls, unless that would hide too much of the rest.
const pin = () => byId("meaning").classList.toggle("pinned", byId("meaning").offsetHeight < 0.4 * innerHeight);
new ResizeObserver(pin).observe(byId("meaning"));
addEventListener("resize", pin);

const session = new Session(render);

byId("form").onsubmit = (event) => {
  event.preventDefault();
  const form = formValues();
  const both = (name) => [0, 1].map((side) => Number(form[name + side]));
  session.send("rating", {
    number: session.state.number,
    informativeness: both("informativeness"),
    naturalness: both("naturalness"),
    preferred: form.preferred - 1,
  });
};

session.refresh();
