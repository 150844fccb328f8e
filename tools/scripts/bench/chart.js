const LEFT = 120;
const WIDTH = 760;
const ROW = 30;
const TOP = 58;
const SERIES = [
  { label: '-template ÷ java -Xint', color: '#1f6feb' },
  { label: '-zero ÷ java -zero', color: '#d9822b' },
];

/** An SVG bar chart. Each row has a `name` and one of `ratios` for each series. */
export function chart(rows) {
  const highest = Math.ceil(Math.max(1.5, ...rows.flatMap(({ ratios }) => ratios)) * 2) / 2;
  const x = (ratio) => (LEFT + ((WIDTH - LEFT - 50) * ratio) / highest).toFixed(1);
  const bottom = TOP + ROW * rows.length;
  const legend = SERIES.map(({ label, color }, index) => {
    const left = LEFT + 200 * index;
    return `<rect x="${left}" y="30" width="12" height="12" fill="${color}"/><text x="${left + 18}" y="40">${label}</text>`;
  });
  const grid = Array.from({ length: highest * 2 + 1 }, (_, step) => step / 2).map(
    (ratio) =>
      `<path d="M${x(ratio)} ${TOP - 6}V${bottom}" stroke="${ratio === 1 ? '#444' : '#e2e2e2'}"/>` +
      `<text x="${x(ratio)}" y="${bottom + 16}" text-anchor="middle">${ratio}×</text>`,
  );
  const bars = rows.flatMap(({ name, ratios }, row) => [
    `<text x="${LEFT - 8}" y="${TOP + ROW * row + 16}" text-anchor="end">${name}</text>`,
    ...ratios.map((ratio, index) => {
      const y = TOP + ROW * row + 12 * index;
      return (
        `<path d="M${LEFT} ${y}H${x(ratio)}v11H${LEFT}z" fill="${SERIES[index].color}"/>` +
        `<text x="${x(ratio)}" dx="4" y="${y + 9}" font-size="10">${ratio.toFixed(2)}</text>`
      );
    }),
  ]);
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${bottom + 26}" font-family="sans-serif" font-size="12" fill="#222">`,
    '<rect width="100%" height="100%" fill="#fff"/>',
    `<text x="${LEFT}" y="18" font-size="14" font-weight="bold">Time against HotSpot's interpreter of the same design (shorter is faster)</text>`,
    ...legend,
    ...grid,
    ...bars,
    '</svg>\n',
  ].join('\n');
}
