import { buildScales, byId, onStart, request, showPhase } from "./shared.js";

let state = {};

function show(next) {
  if (!next) return;
  state = next;
  showPhase(state.phase);
  if (state.phase !== "rating") return;
  byId("form").reset();
  byId("left").textContent = `${state.left} to go`;
  byId("act").textContent = state.act;
  state.sentences.forEach((text, side) => (byId(`sentence${side}`).textContent = text));
  byId("title").focus();
}

byId("form").onsubmit = async (event) => {
  event.preventDefault();
  const form = new FormData(event.target);
  const both = (name) => [0, 1].map((side) => Number(form.get(name + side)));
  const rating = {
    number: state.number,
    informativeness: both("informativeness"),
    naturalness: both("naturalness"),
    preferred: form.get("preferred") - 1,
  };
  show(await request("rating", rating));
};

buildScales();
onStart(show);
show(await request("state"));
