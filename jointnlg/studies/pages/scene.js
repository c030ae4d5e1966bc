// Draws the view from behind and above the player. A place is [steps ahead, steps to the right].
// Labels keep clear of each other and of the way.

import { describe } from "./describe.js";
import { LABEL_HEIGHT, boxOf, placeLabels } from "./labels.js";

const STEPS = [[1, 0], [0, 1], [-1, 0], [0, -1]]; // ahead, right, behind, left
const FLOORS = { room: "#46627f", corridor: "#4b5563", doorway: "#b98a3c" };
const COLOURS = {
  red: "#f0453a", blue: "#3d8bff", green: "#2fbf5f", yellow: "#ffd60a",
  white: "#ffffff", black: "#111111", orange: "#ff8c1a", purple: "#a95cf0",
};
const HEIGHT = 0.55;
const BELOW = 1.7; // the room under the player, in tiles, for what is behind them
const WIDEST_LABEL = 240; // pixels, into which a longer name is squeezed
const NEAR = 8; // steps, within which everything has its label, however crowded the picture is
const PERSPECTIVE = 0.055;
const FONT = "600 13px system-ui, sans-serif";
const ARROWS = { up: "↑", down: "↓" };

// A landmark stands against its wall, if it has one.
const spot = ({ at, wall, joins }) => at.map((steps, axis) => steps + (joins ? 0 : 0.3 * (STEPS[wall]?.[axis] ?? 0)));
// A thing and its label have a colour of their own, by its name.
const hueOf = (name) => [...name].reduce((sum, letter) => (sum * 31 + letter.codePointAt(0)) % 360, 7);
const mounting = ({ at, wall }) => at.map((steps, axis) => steps + 0.44 * STEPS[wall][axis]);

export class Scene {
  constructor(canvas) {
    this.canvas = canvas;
    this.pen = canvas.getContext("2d");
    new ResizeObserver(() => {
      this.offsets = null;
      this.draw(1);
    }).observe(canvas);
  }

  // The world slides or swings from where it was before the action.
  show(state, action) {
    const view = { ...state.view, behind: state.behind, lit: state.lit ?? [] };
    this.canvas.setAttribute("aria-label", describe(view));
    const changed = JSON.stringify(view) !== JSON.stringify(this.view);
    [this.view, this.words] = [view, (state.words ?? "").toLowerCase()];
    this.slide = changed ? ({ forward: 1, back: -1 }[action] ?? 0) : 0;
    this.swing = ({ right: 1, left: -1 }[action] ?? 0) * (Math.PI / 2);
    [this.zoomed, this.centred, this.offsets] = [this.zoom, this.centre, null];
    if (changed && action in ARROWS) this.canvas.animate({ opacity: [0, 1] }, 400);
    const began = performance.now();
    const time = matchMedia("(prefers-reduced-motion)").matches ? 1 : 170;
    cancelAnimationFrame(this.frame);
    const next = () => {
      const share = Math.min((performance.now() - began) / time, 1);
      this.draw(1 - (1 - share) ** 2);
      if (share < 1) this.frame = requestAnimationFrame(next);
    };
    next();
  }

  point([ahead, right], up = 0) {
    const [sin, cos] = [Math.sin(this.swing * this.left), Math.cos(this.swing * this.left)];
    const far = ahead * cos - right * sin + this.slide * this.left;
    const size = this.zoom / Math.max(1 + PERSPECTIVE * far, 0.3);
    return [this.centre + (right * cos + ahead * sin) * size, this.ground - (far * 0.78 + up * 0.7) * size, size];
  }

  shape(points, fill, stroke) {
    const pen = this.pen;
    pen.beginPath();
    for (const [x, y] of points) pen.lineTo(x, y);
    pen.closePath();
    pen.fillStyle = fill;
    pen.fill();
    pen.strokeStyle = stroke ?? fill;
    pen.stroke();
  }

  tile([ahead, right], deep, wide, fill, stroke) {
    const corners = [[-deep, -wide], [deep, -wide], [deep, wide], [-deep, wide]];
    this.shape(corners.map(([a, r]) => this.point([ahead + a, right + r])), fill, stroke);
  }

  upright([ahead, right], turn, half, low, high, fill, stroke) {
    const [a, r] = STEPS[turn];
    const ends = [-half, half].map((side) => [ahead + a / 2 - r * side, right + r / 2 + a * side]);
    const corners = [[0, low], [1, low], [1, high], [0, high]];
    this.shape(corners.map(([end, up]) => this.point(ends[end], up)), fill, stroke);
  }

  disc([x, y], radius, fill, stroke = "#ffffff") {
    const pen = this.pen;
    pen.beginPath();
    pen.arc(x, y, radius, 0, 7);
    Object.assign(pen, { fillStyle: fill, strokeStyle: stroke });
    pen.fill();
    pen.stroke();
  }

  label([x, y], text, colour = "#ffffff") {
    const pen = this.pen;
    Object.assign(pen, { font: FONT, textAlign: "center", textBaseline: "middle" });
    const width = Math.min(pen.measureText(text).width, WIDEST_LABEL);
    x = Math.max(width / 2 + 6, Math.min(x, this.width - width / 2 - 6));
    pen.fillStyle = "#10151cd0";
    pen.beginPath();
    pen.roundRect(x - width / 2 - 5, y - LABEL_HEIGHT / 2, width + 10, LABEL_HEIGHT, 6);
    pen.fill();
    pen.fillStyle = colour;
    pen.fillText(text, x, y, WIDEST_LABEL);
  }

  frameView(share) {
    const { canvas, pen, view } = this;
    [this.width, this.height, this.left] = [canvas.clientWidth, canvas.clientHeight, 1 - share];
    [canvas.width, canvas.height] = [this.width * devicePixelRatio, this.height * devicePixelRatio];
    pen.scale(devicePixelRatio, devicePixelRatio);
    const far = Math.max(3, ...view.cells.map(({ at }) => at[0])) + 0.5;
    const reach = (side) => Math.max(1.5, ...view.cells.map(({ at }) => side * at[1])) + 0.65;
    const tall = (far * 0.78 + 1.1) / (1 + PERSPECTIVE * far) + BELOW;
    // The player leaves the middle only as far as a wide view needs.
    const across = reach(-1) + reach(1);
    const fitting = Math.min(this.width / across, (this.height - Math.min(44, this.height / 10)) / tall);
    const centre = Math.max(reach(-1) * fitting, Math.min(this.width / 2, this.width - reach(1) * fitting));
    this.zoom = fitting + ((this.zoomed || fitting) - fitting) * this.left;
    this.centre = centre + ((this.centred || centre) - centre) * this.left;
    this.ground = this.height - Math.max(BELOW * this.zoom, (this.height - tall * this.zoom) / 2);
    const glow = pen.createRadialGradient(this.width / 2, this.ground, 0, this.width / 2, this.ground, this.height * 1.2);
    glow.addColorStop(0, "#222d3b");
    glow.addColorStop(1, "#0a0e13");
    pen.fillStyle = glow;
    pen.fillRect(0, 0, this.width, this.height);
  }

  draw(share) {
    if (!this.view || !this.canvas.clientWidth) return;
    if (!this.offsets) {
      this.frameView(1);
      this.offsets = placeLabels(this.labels(), this.obstacles(), [this.width, this.height]);
    }
    this.frameView(share);
    const { cells, things, controls, behind, lit } = this.view;
    const unseen = behind.cells.filter(({ at }) => !cells.some((cell) => `${cell.at}` === `${at}`));
    this.floor(cells);
    for (const thing of [...things].sort((one, other) => other.at[0] - one.at[0])) {
      if (thing.joins === "lift") this.lift(thing.at);
      else if (thing.joins) this.stairs(thing);
      else this.thing(spot(thing), thing.name);
    }
    this.pen.globalAlpha = 0.35;
    this.floor(unseen);
    for (const { at } of behind.things) this.thing(at, "");
    this.pen.globalAlpha = 1;
    this.player();
    this.placedLabels();
    for (const control of controls) this.control(control, lit.some((at) => `${at}` === `${control.at}`));
    if (this.view.facing) this.compass();
  }

  floor(cells) {
    const farFirst = [...cells].sort((one, other) => other.at[0] - one.at[0]);
    for (const { at, kind, alarm } of farFirst) {
      this.tile(at, 0.5, 0.5, FLOORS[kind], "#ffffff22");
      for (const stripe of alarm ? [-0.34, -0.17, 0, 0.17, 0.34] : []) {
        this.tile([at[0] + stripe, at[1]], 0.085, 0.42, Math.abs(stripe) === 0.17 ? "#16100c" : "#ff5a36");
      }
    }
    for (const { at, walls } of farFirst) {
      for (const turn of walls) {
        const fill = ["#aebccc", "#8496ab", "#8496ab55", "#8496ab"][turn];
        this.upright(at, turn, 0.5, 0, turn === 2 ? 0.12 : HEIGHT, fill, turn === 2 ? fill : "#cfd9e4");
      }
    }
  }

  // The floor and the room, in the corner. Then what is near or is in the guide's words, which must
  // have a label, and then the rest, which gets one as the player comes closer. Nearest first.
  labels() {
    const { cells, things, controls, floor, room } = this.view;
    const named = [
      ...cells.filter(({ beyond }) => beyond).map(({ at, beyond, sign, walls }) =>
        [at, 0, sign || `to a ${beyond}`, "#ffd98a", walls.includes(0) ? Math.sign(at[1]) : 0]),
      ...things.map((each) => [spot(each), 0.3, [each.name, ...(each.leads ?? []).map((way) => ARROWS[way])].join(" "), each.joins ? "#b7d9cc" : `hsl(${hueOf(each.name)} 85% 82%)`]),
      ...controls.map((each) => [mounting(each), 0.3, each.colour || each.noun, "#ffffff"]),
    ]
      .map(([at, up, text, colour, side]) => {
        const far = Math.hypot(...at);
        const needed = far <= NEAR || this.words.includes(text.replace(/[ ↑↓]+$/, "").toLowerCase());
        return { anchor: this.point(at, up), text, colour, side, far, needed };
      })
      .sort((one, other) => other.needed - one.needed || one.far - other.far);
    this.pen.font = FONT;
    return [
      ...[floor, room && `You are in: ${room}`].filter(Boolean).map((text, row) => ({ anchor: [0, row * 22], text, colour: "#9fd0ff", free: true, needed: true })),
      ...named,
    ].map((label) => ({ ...label, wide: Math.min(this.pen.measureText(label.text).width, WIDEST_LABEL) + 10 }));
  }

  // A label may lie on bare floor, but hardly on the way ahead or on anything that one looks for.
  obstacles() {
    const { cells, things, controls, facing } = this.view;
    const around = ([ahead, right], half, high) =>
      boxOf([-half, half].flatMap((a) => [-half, half].flatMap((r) => [0, high].map((up) => this.point([ahead + a, right + r], up)))));
    return [
      ...cells.map(({ at, kind, alarm }) => ({
        box: around(at, 0.5, 0),
        cost: kind === "doorway" || alarm ? 300 : at[1] === 0 ? 40 : kind === "corridor" ? 15 : 2,
      })),
      ...things.map((each) => ({ box: around(spot(each), each.joins ? 0.4 : 0.2, each.joins ? 0.7 : 0.32), cost: 700 })),
      ...controls.map((each) => ({ box: around(mounting(each), each.noun === "trophy" ? 0.3 : 0.16, each.noun === "trophy" ? 1 : 0.5), cost: 2000 })),
      { box: around([0, 0], 0.35, 0.1), cost: 1000 },
      ...(facing ? [{ box: [this.width - 76, 8, this.width - 8, 76], cost: 4000 }] : []),
    ];
  }

  placedLabels() {
    const placed = this.labels()
      .map((label, n) => ({ ...label, middle: this.offsets[n]?.map((by, axis) => label.anchor[axis] + by) }))
      .filter(({ middle }) => middle);
    for (const { anchor, middle, wide, colour } of placed.filter(({ free }) => !free)) {
      const nearest = Math.max(middle[0] - wide / 2 + 4, Math.min(anchor[0], middle[0] + wide / 2 - 4));
      this.shape([anchor, [nearest, middle[1]]], colour);
      this.disc(anchor, 2, colour, "#10151c");
    }
    for (const { middle, text, colour } of placed) this.label(middle, text, colour);
  }

  // Stairs are seen from the side, where their steps show. They rise to the right if they lead up.
  stairs({ at: [ahead, right], leads }) {
    const rise = leads.includes("up") ? 1 : -1;
    const edge = (step) => right + rise * (step * 0.22 - 0.44);
    const [near, far, outline] = [ahead - 0.35, ahead - 0.1, []];
    for (let step = 0; step < 4; step++) {
      const [high, from, to] = [0.26 * (step + 1), edge(step), edge(step + 1)];
      this.shape([[near, from], [far, from], [far, to], [near, to]].map((at) => this.point(at, high)), "#e4f5ee", "#1d3b33");
      outline.push(this.point([near, from], high), this.point([near, to], high));
    }
    this.shape([this.point([near, edge(0)]), ...outline, this.point([near, edge(4)])], "#5fa890", "#1d3b33");
  }

  lift(at) {
    this.tile(at, 0.42, 0.42, "#2f6f68", "#b7d9cc");
    for (const side of [-1, 1]) {
      const arrow = [[0.34, 0], [0.06, 0.22], [0.06, -0.22]];
      this.shape(arrow.map(([a, r]) => this.point([at[0] + side * a, at[1] + r])), "#b7d9cc");
    }
  }

  // A thing that is behind the player has no name, and is grey.
  thing(at, name) {
    const hue = hueOf(name);
    const [half, corners] = [0.19, [[-1, -1], [1, -1], [1, 1], [-1, 1]]];
    this.tile([at[0] - 0.03, at[1]], 0.26, 0.26, "#00000040");
    this.upright([at[0] + 0.5 - half, at[1]], 2, half, 0, 0.32, `hsl(${hue} ${name ? 45 : 0}% 42%)`);
    const top = corners.map(([a, r]) => this.point([at[0] + a * half, at[1] + r * half], 0.32));
    this.shape(top, `hsl(${hue} ${name ? 60 : 0}% 66%)`);
  }

  // A button that has done its work has a halo and a tick.
  control(control, isLit) {
    const [pen, [x, y, size]] = [this.pen, this.point(mounting(control), 0.3)];
    if (control.noun === "trophy") return this.trophy(x, y, Math.max(size * 0.5, 22));
    const colour = COLOURS[control.colour] ?? "#ffc857";
    pen.lineWidth = 2;
    if (isLit) this.disc([x, y], size * 0.23, `${colour}66`, colour);
    this.disc([x, y], size * 0.15, colour);
    if (isLit) {
      pen.beginPath();
      for (const [across, down] of [[-8, 0], [-2, 6], [8, -6]]) pen.lineTo(x + (across * size) / 100, y + (down * size) / 100);
      pen.strokeStyle = ["white", "yellow"].includes(control.colour) ? "#111111" : "#ffffff";
      pen.stroke();
    }
    pen.lineWidth = 1;
  }

  trophy(x, y, high) {
    const pen = this.pen;
    pen.save();
    pen.translate(x, y);
    pen.scale(high / 20, high / 20);
    Object.assign(pen, { fillStyle: "#ffc857", strokeStyle: "#ffc857", lineWidth: 1.6, shadowColor: "#000000", shadowBlur: 4 });
    pen.stroke(new Path2D("M-6-14h-4q0 7 6 8M6-14h4q0 7-6 8"));
    pen.fill(new Path2D("M-7-17h14q0 11-5.5 13v4l4 2v2h-11v-2l4-2v-4q-5.5-2-5.5-13z"));
    pen.restore();
  }

  player() {
    const [left, size] = [this.left, this.zoom];
    this.left = 0;
    const arrow = [[0.36, 0], [-0.26, 0.27], [-0.1, 0], [-0.26, -0.27]];
    this.shape(arrow.map((at) => this.point(at)), "#00000055");
    Object.assign(this.pen, { shadowColor: "#6cb8ff", shadowBlur: size / 4 });
    this.shape(arrow.map((at) => this.point(at, 0.1)), "#6cb8ff", "#ffffff");
    [this.pen.shadowBlur, this.left] = [0, left];
  }

  compass() {
    const [x, y, pen] = [this.width - 42, 42, this.pen];
    const facing = ["north", "east", "south", "west"].indexOf(this.view.facing);
    this.disc([x, y], 33, "#10151cd0", "#344152");
    this.shape([[x, y - 11], [x + 5, y + 6], [x - 5, y + 6]], "#6cb8ff");
    [..."NESW"].forEach((letter, index) => {
      const angle = ((index - facing) * Math.PI) / 2 + this.swing * this.left;
      Object.assign(pen, { font: "600 13px system-ui", textAlign: "center", textBaseline: "middle" });
      pen.fillStyle = index ? "#a9b6c5" : "#ffc857";
      pen.fillText(letter, x + 22 * Math.sin(angle), y - 22 * Math.cos(angle));
    });
  }
}
