// Finds a place for each label. A box is [left, top, right, bottom], in pixels.

export const LABEL_HEIGHT = 18;
const GAP = 2;
const ON_A_LABEL = 1e6; // a cost, like those below
const WIDEST_GAP = 45; // pixels, beyond which a label that is not needed is left out
// The cost of a gap, in pixels, between a label and what it names. It soon outweighs any obstacle.
const straying = (gap) => gap + gap ** 2 / 10;

export function boxOf(points) {
  const [xs, ys] = [0, 1].map((axis) => points.map((point) => point[axis]));
  return [Math.min(...xs), Math.min(...ys), Math.max(...xs), Math.max(...ys)];
}

const overlap = (one, other) =>
  Math.max(0, Math.min(one[2], other[2]) - Math.max(one[0], other[0])) *
  Math.max(0, Math.min(one[3], other[3]) - Math.max(one[1], other[1]));

// Each label in turn takes the nearest place that covers little. An obstacle is a box with the cost of
// covering all of it. A label with a `side` of -1 or 1 would rather be level with its anchor,
// to the left or the right. Gives the offset of each label's middle from its anchor, or null if it is
// not `needed` and has no room.
export function placeLabels(labels, obstacles, [width, height]) {
  const taken = [];
  return labels.map(({ anchor: [x, y], wide, side, needed }) => {
    const [halfWide, halfHigh] = [wide / 2 + GAP, LABEL_HEIGHT / 2 + GAP];
    let best = { cost: Infinity };
    for (let reach = 0; straying(reach) < best.cost && reach < (needed ? height : WIDEST_GAP + 6); reach += 6) {
      for (let turn = 0; turn < 16; turn++) {
        const angle = (turn * Math.PI) / 8;
        const clamp = (value, half, size) => Math.max(half, Math.min(value, size - half));
        const midX = clamp(x + Math.sin(angle) * (reach + halfWide), halfWide, width);
        const midY = clamp(y - Math.cos(angle) * (reach + halfHigh), halfHigh, height);
        const box = [midX - halfWide, midY - halfHigh, midX + halfWide, midY + halfHigh];
        const gap = Math.hypot(Math.max(0, Math.abs(midX - x) - halfWide), Math.max(0, Math.abs(midY - y) - halfHigh));
        let cost = straying(gap) + (side ? 2 * Math.abs(midY - y) + 30 * (side * (midX - x) < 0) : Math.abs(midX - x) / 8);
        for (const other of taken) cost += overlap(box, other) ? ON_A_LABEL : 0;
        for (const other of obstacles) cost += (overlap(box, other.box) / overlap(other.box, other.box)) * other.cost;
        if (cost < best.cost) best = { cost, gap, box, offset: [midX - x, midY - y] };
      }
    }
    if (!needed && !(best.gap <= WIDEST_GAP && best.cost < ON_A_LABEL)) return null;
    taken.push(best.box);
    return best.offset;
  });
}
