// Places a graph's nodes. It has no randomness, so one graph always gets one picture.

const [LENGTH, ROUNDS] = [120, 250];
// A label is wider than it is tall.
const STRETCH = 1.45;

export function layout(nodes, edges) {
  const spiral = (index) => ({
    x: Math.cos(index * 2.4) * 40 * Math.sqrt(index),
    y: Math.sin(index * 2.4) * 40 * Math.sqrt(index),
  });
  const points = new Map(nodes.map((node, index) => [node, { ...spiral(index), dx: 0, dy: 0 }]));
  const all = [...points.values()];
  const pairs = new Map(
    edges.map(({ ends }) => [
      ends
        .map((end) => nodes.indexOf(end))
        .sort()
        .join(),
      ends.map((end) => points.get(end)),
    ]),
  );

  function push(one, other, strength) {
    const [x, y] = [one.x - other.x, one.y - other.y];
    const distance = Math.max(Math.sqrt(x * x + y * y), 1);
    const force = strength(distance) / distance;
    one.dx += x * force;
    one.dy += y * force;
    other.dx -= x * force;
    other.dy -= y * force;
  }
  const repel = (distance) => (distance < LENGTH * 1.5 ? (LENGTH * 1.5 - distance) ** 2 / 220 : 0) + 120 / distance;
  const degrees = Map.groupBy([...pairs.values()].flat(), (point) => point);
  // A hub's neighbours need a wider ring.
  const length = (pair) => Math.min(Math.max(LENGTH, ...pair.map((point) => degrees.get(point).length * 11)), 280);

  for (let round = 0; round < ROUNDS; round += 1) {
    for (let one = 0; one < all.length; one += 1)
      for (let other = 0; other < one; other += 1) push(all[one], all[other], repel);
    for (const pair of pairs.values()) push(...pair, (distance) => (length(pair) - distance) * 0.8);
    const most = 40 * (1 - round / ROUNDS) ** 2 + 0.2;
    for (const point of all) {
      const [dx, dy] = [point.dx - point.x * 0.07, point.dy - point.y * 0.08];
      const share = Math.min(most / (Math.hypot(dx, dy) || 1), 0.5);
      Object.assign(point, { x: point.x + dx * share, y: point.y + dy * share, dx: 0, dy: 0 });
    }
  }
  for (const point of all) point.x *= STRETCH;
  return points;
}
