// Puts the view into words, for a screen reader. A place is [steps ahead, steps to the right].

const SIDES = [["left", 3, -1], ["right", 1, 1]]; // each with its wall's number and its direction

export const counted = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

const where = ([ahead, right]) => `${Math.abs(ahead)} ${ahead < 0 ? "behind" : "ahead"}, ${Math.abs(right)} ${right < 0 ? "left" : "right"}`;
const cellAt = (cells, ahead, right) => cells.find(({ at }) => at[0] === ahead && at[1] === right);

// The cells that one sees straight ahead, beginning with one's own.
function line(cells) {
  const found = [cellAt(cells, 0, 0)];
  while (!found.at(-1).walls.includes(0) && cellAt(cells, found.length, 0)) found.push(cellAt(cells, found.length, 0));
  return found;
}

// What one needs to know after each move: how far one can go, and where one can turn or climb.
export function describeWay({ cells, climbs }) {
  const ahead = line(cells);
  const [steps, end] = [ahead.length - 1, ahead.at(-1).walls.includes(0) ? "wall" : ahead.at(-1).kind];
  return [
    steps ? `${counted(steps, "step")} free ahead, up to a ${end}` : `${end} ahead`,
    ...SIDES.map(([side, wall]) => `${ahead[0].walls.includes(wall) ? "wall" : "open"} to the ${side}`),
    ...Object.keys(climbs).map((way) => `you can go ${way}`),
  ].join(", ");
}

// All that the picture shows.
export function describe(view) {
  const { facing, floor, room, cells, things, controls } = view;
  const ahead = line(cells);
  const turnings = SIDES.flatMap(([, wall, right]) =>
    ahead
      .filter(({ walls }, n) => n && !walls.includes(wall) && ahead[n - 1].walls.includes(wall) && cellAt(cells, n, right)?.kind === "corridor")
      .map(({ at }) => `corridor ${where([at[0], right])}`));
  return [
    ...[facing && `You face ${facing}`, floor, room && `You are in: ${room}`].filter(Boolean),
    describeWay(view),
    ...turnings,
    ...cells
      .filter(({ sign }) => sign !== undefined)
      .map(({ at, beyond, sign }) => `doorway ${beyond ? `to ${sign || `a ${beyond}`} ` : ""}${where(at)}`),
    ...cells.filter((cell) => cell.alarm).map(({ at }) => `alarm ${where(at)}`),
    ...things.map(({ at, name }) => `${name} ${where(at)}`),
    ...controls.map(({ at, noun, colour }) => `${colour} ${noun} ${where(at)}`),
  ].join(". ");
}
