// The chart of labels over time.

const PERIODS = [
  { name: "month", months: 1, suffix: (index) => `-${String(index + 1).padStart(2, "0")}` },
  { name: "quarter", months: 3, suffix: (index) => ` Q${index + 1}` },
  { name: "year", months: 12, suffix: () => "" },
];
const MIN_COLUMN_REVIEWS = 10;
const MIN_COLUMN_WIDTH = 8;
const MAX_GAP = 12;
const PLOT = { left: 52, top: 10, height: 170, volumeTop: 198, volume: 40, bottom: 260 };

const getFirstDay = (month) =>
  `${String(Math.floor(month / 12)).padStart(4, "0")}-${String((month % 12) + 1).padStart(2, "0")}-01`;

// A long gap is shortened, so that one mistyped year cannot squeeze the rest into a corner.
function groupMonths(months, period) {
  const columns = [];
  for (const [month, ...counts] of months) {
    const key = Math.floor(month / period.months);
    const last = columns.at(-1);
    if (last?.key === key) {
      counts.forEach((count, label) => (last.counts[label] += count));
      continue;
    }
    const gap = last ? key - last.key : 0;
    const perYear = 12 / period.months;
    columns.push({
      key,
      counts,
      from: getFirstDay(key * period.months),
      before: getFirstDay((key + 1) * period.months),
      slot: (last?.slot ?? 0) + (gap > MAX_GAP ? 3 : gap),
      name: Math.floor(key / perYear) + period.suffix(key % perYear),
    });
  }
  return columns;
}

function drawColumn(column, x, width, maxTotal) {
  const total = sum(column.counts);
  let y = PLOT.top + PLOT.height;
  const shares = column.counts.map((count, label) => {
    const height = (PLOT.height * count) / total;
    y -= height;
    const filter = { "data-label": label, "data-total": count };
    return svg("rect", { class: data.labels[label].color, ...filter, x, y, width, height });
  });
  const height = Math.max(1, (PLOT.volume * total) / maxTotal);
  const lines = column.counts.map((n, i) => `${data.labels[i].name}: ${formatPercent(n / total)} (${formatCount(n)})`);
  return svg(
    "g",
    {
      class: total < MIN_COLUMN_REVIEWS ? "column sparse" : "column",
      "data-open": "reviews",
      "data-from": column.from,
      "data-before": column.before,
      "data-total": total,
    },
    svg("title", {}, [column.name, ...lines].join("\n")),
    shares,
    svg("rect", { class: "volume", x, y: PLOT.volumeTop + PLOT.volume - height, width, height }),
  );
}

function drawChart(columns, width) {
  const step = Math.min(90, (width - PLOT.left - 24) / (columns.at(-1).slot + 1));
  const maxTotal = Math.max(...columns.map((column) => sum(column.counts)));
  const drawTick = (y, text) => svg("text", { x: PLOT.left - 8, y: y + 4, "text-anchor": "end" }, text);
  const chart = svg(
    "svg",
    { class: "chart", viewBox: `0 0 ${width} ${PLOT.bottom}`, role: "img" },
    [0, 0.25, 0.5, 0.75, 1].map((share) => drawTick(PLOT.top + PLOT.height * (1 - share), formatPercent(share))),
    drawTick(PLOT.volumeTop + 4, formatCount(maxTotal)),
    drawTick(PLOT.volumeTop + PLOT.volume, "0"),
  );
  let lastLabelX = -Infinity;
  for (const column of columns) {
    const x = PLOT.left + column.slot * step;
    chart.append(drawColumn(column, x, step * 0.86, maxTotal));
    if (x - lastLabelX < 76) continue;
    lastLabelX = x;
    const position = { x: x + step * 0.43, y: PLOT.bottom - 5, "text-anchor": "middle" };
    chart.append(svg("text", position, column.name));
  }
  return chart;
}

// Opens by month, unless months are too many, or so sparse that their shares would be noise.
function appendChart(parent, months) {
  const isReadable = (period) => {
    const totals = groupMonths(months, period).map((column) => sum(column.counts));
    if (totals.length > container.clientWidth / MIN_COLUMN_WIDTH) return false;
    return totals.length <= 12 || sum(totals) / totals.length >= MIN_COLUMN_REVIEWS / 2;
  };
  const choices = html("div", { class: "switch" }, PERIODS.map((p) => html("button", {}, messages[p.name])));
  const legend = html(
    "p",
    { class: "legend" },
    data.labels.map((label) => html("span", {}, createColorKey(label.color), label.name)),
    html("span", {}, createColorKey("volume"), messages.reviews),
  );
  const container = html("div", {});
  parent.append(html("div", { class: "bar" }, legend, choices), container);
  const buttons = bindSwitch(choices, (index) =>
    container.replaceChildren(drawChart(groupMonths(months, PERIODS[index]), container.clientWidth || 900)),
  );
  buttons.at(PERIODS.findIndex(isReadable)).click();
}

const monthsSection = document.getElementById("months");
if (monthsSection) appendChart(monthsSection, data.groups[0].months);
