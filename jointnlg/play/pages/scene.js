// Draws the view from behind and above the player. A place is [steps ahead, steps to the right].

const STEPS = [[1, 0], [0, 1], [-1, 0], [0, -1]]; // ahead, right, behind, left
const FLOORS = { room: "#46627f", corridor: "#4b5563", doorway: "#b98a3c" };
const COLOURS = {
  red: "#f0453a", blue: "#3d8bff", green: "#2fbf5f", yellow: "#ffd60a",
  white: "#ffffff", black: "#111111", orange: "#ff8c1a", purple: "#a95cf0",
};
const HEIGHT = 0.55;
const PERSPECTIVE = 0.055;

export class Scene {
  constructor(canvas) {
    this.canvas = canvas;
    this.pen = canvas.getContext("2d");
    new ResizeObserver(() => this.draw(1)).observe(canvas);
  }

  // The world slides or swings from where it was before the action.
  show(view, action) {
    const changed = JSON.stringify(view) !== JSON.stringify(this.view);
    this.view = view;
    this.slide = changed ? ({ forward: 1, back: -1 }[action] ?? 0) : 0;
    this.swing = ({ right: 1, left: -1 }[action] ?? 0) * (Math.PI / 2);
    this.zoomed = this.zoom;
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
    return [this.width / 2 + (right * cos + ahead * sin) * size, this.ground - (far * 0.78 + up * 0.7) * size, size];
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
    Object.assign(pen, { font: "600 13px system-ui, sans-serif", textAlign: "center", textBaseline: "middle" });
    const width = Math.min(pen.measureText(text).width, 160);
    x = Math.max(width / 2 + 6, Math.min(x, this.width - width / 2 - 6));
    pen.fillStyle = "#10151cd0";
    pen.beginPath();
    pen.roundRect(x - width / 2 - 5, y - 9, width + 10, 18, 6);
    pen.fill();
    pen.fillStyle = colour;
    pen.fillText(text, x, y, 160);
  }

  frameView(share) {
    const { canvas, pen, view } = this;
    [this.width, this.height, this.left] = [canvas.clientWidth, canvas.clientHeight, 1 - share];
    [canvas.width, canvas.height] = [this.width * devicePixelRatio, this.height * devicePixelRatio];
    pen.scale(devicePixelRatio, devicePixelRatio);
    const far = Math.max(3, ...view.cells.map(({ at }) => at[0])) + 0.5;
    const wide = Math.max(1.5, ...view.cells.map(({ at }) => Math.abs(at[1]))) + 0.65;
    const tall = (far * 0.78 + 1.1) / (1 + PERSPECTIVE * far) + 1.35;
    const fitting = Math.min(this.width / 2 / wide, this.height / tall);
    this.zoom = fitting + ((this.zoomed || fitting) - fitting) * this.left;
    this.ground = this.height - Math.max(1.35 * this.zoom, (this.height - tall * this.zoom) / 2);
    const glow = pen.createRadialGradient(this.width / 2, this.ground, 0, this.width / 2, this.ground, this.height * 1.2);
    glow.addColorStop(0, "#222d3b");
    glow.addColorStop(1, "#0a0e13");
    pen.fillStyle = glow;
    pen.fillRect(0, 0, this.width, this.height);
  }

  draw(share) {
    if (!this.view || !this.canvas.clientWidth) return;
    this.frameView(share);
    const { cells, things, controls } = this.view;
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
    for (const { at, name } of things) this.thing(at, name);
    this.player();
    for (const control of controls) this.control(control);
    for (const { at, name } of things) this.label(this.point(at, 0.72), name);
    for (const { at, beyond } of cells) {
      if (beyond) this.label(this.point(at, at[0] < 0 ? 0 : 1.05), `doorway to a ${beyond}`, "#ffd98a");
    }
    this.compass();
  }

  thing(at, name) {
    const hue = [...name].reduce((sum, letter) => (sum * 31 + letter.codePointAt(0)) % 360, 7);
    const [half, corners] = [0.19, [[-1, -1], [1, -1], [1, 1], [-1, 1]]];
    this.tile([at[0] - 0.03, at[1]], 0.26, 0.26, "#00000040");
    this.upright([at[0] + 0.5 - half, at[1]], 2, half, 0, 0.32, `hsl(${hue} 45% 42%)`);
    const top = corners.map(([a, r]) => this.point([at[0] + a * half, at[1] + r * half], 0.32));
    this.shape(top, `hsl(${hue} 60% 66%)`);
  }

  control({ at, noun, colour, wall }) {
    const [a, r] = STEPS[wall];
    const middle = this.point([at[0] + a * 0.44, at[1] + r * 0.44], 0.3);
    this.pen.lineWidth = 2;
    this.disc(middle, middle[2] * 0.15, COLOURS[colour] ?? "#ffc857");
    this.pen.lineWidth = 1;
    this.label([middle[0], middle[1] - middle[2] * 0.15 - 12], colour || noun);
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

// The same view in words, for a screen reader.
export function describe({ facing, cells, things, controls }) {
  const where = ([ahead, right]) => `${ahead} ahead, ${Math.abs(right)} ${right < 0 ? "left" : "right"}`;
  return [
    `You face ${facing}`,
    ...cells.filter((cell) => cell.beyond).map(({ at }) => `doorway ${where(at)}`),
    ...cells.filter((cell) => cell.alarm).map(({ at }) => `alarm ${where(at)}`),
    ...things.map(({ at, name }) => `${name} ${where(at)}`),
    ...controls.map(({ at, noun, colour }) => `${colour} ${noun} ${where(at)}`),
  ].join(". ");
}
