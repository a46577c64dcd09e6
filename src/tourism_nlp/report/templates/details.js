// A place's priorities and topics, and the dialog that every number opens.

const CARD_ROW_COUNT = 3;
const dialog = document.querySelector("dialog");

function createImpactBar(impact, low, high, maximum) {
  const toPercent = (value) => `${(100 * Math.max(0, value)) / maximum}%`;
  return svg(
    "svg",
    { class: "meter", "aria-hidden": true },
    svg("rect", { class: "negative", width: toPercent(impact), height: "100%" }),
    svg("line", { x1: toPercent(low), x2: toPercent(high), y1: "50%", y2: "50%" }),
  );
}

function createPriorityTable(group, isCompact) {
  const priorities = group.priorities.slice(0, isCompact ? CARD_ROW_COUNT : undefined);
  const maximum = Math.max(0.05, ...priorities.map((row) => row.at(-1)));
  const hasOthers = !isCompact && priorities[0][3] !== null;
  const createCell = (text, extra = "") => html("td", { class: `number ${extra}` }, text);
  const rows = priorities.map(([aspect, count, share, othersShare, impact, low, high]) =>
    html(
      "tr",
      { "data-open": "reviews", "data-current": "", "data-aspect": aspect, "data-label": 0, "data-total": count },
      html("th", { scope: "row" }, html("button", { class: "link" }, data.aspects[aspect])),
      createCell(`${formatDecimal(impact)} ★`),
      html("td", { class: "meter-cell" }, createImpactBar(impact, low, high, maximum)),
      !isCompact && [
        createCell(html("small", {}, `${formatDecimal(low)} … ${formatDecimal(high)}`), "wide-only"),
        createCell(formatPercent(share)),
      ],
      hasOthers && createCell(formatPercent(othersShare), "muted"),
    ),
  );
  const createHeader = (key, attributes) => html("th", { class: "number", ...attributes }, messages[key]);
  const header = html(
    "tr",
    {},
    html("td", {}),
    createHeader("star_impact", { colspan: 2, class: "" }),
    createHeader("interval", { class: "number wide-only" }),
    createHeader("complaint_share"),
    hasOthers && createHeader("others_share"),
  );
  return html("table", { class: "findings" }, !isCompact && html("thead", {}, header), html("tbody", {}, rows));
}

function createTopicTable(topics, isCompact) {
  const rows = topics.map(([id, { name, count, first, last, trend }]) =>
    html(
      "tr",
      { "data-open": "reviews", "data-topic": id, "data-total": count },
      html(
        "th",
        { scope: "row" },
        html("button", { class: "link" }, html("q", {}, name)),
        !["steady", "unknown"].includes(trend) && [" ", html("span", { class: `trend ${trend}` }, data.trends[trend])],
      ),
      !isCompact && html("td", { class: "muted wide-only" }, first && `${first} – ${last}`),
      html("td", { class: "number" }, formatCount(count)),
    ),
  );
  return html("table", { class: "findings" }, html("tbody", {}, rows));
}

function createFindings(groupId, isCompact) {
  const group = data.groups[groupId];
  let topics = [...data.topics.entries()].filter(([, topic]) => topic.group === groupId);
  if (isCompact) {
    const isRising = ([, topic]) => ["new", "growing"].includes(topic.trend);
    topics = topics.filter(([, topic]) => topic.trend !== "gone");
    topics = topics.sort((a, b) => isRising(b) - isRising(a)).slice(0, CARD_ROW_COUNT);
  }
  const createPart = (key, table) => html("div", {}, html("h4", {}, messages[key]), table);
  return html(
    "div",
    { class: isCompact ? "sides" : "" },
    group.priorities.length && createPart(isCompact ? "priorities_short" : "priorities", createPriorityTable(group, isCompact)),
    topics.length && createPart("topics", createTopicTable(topics, isCompact)),
  );
}

// The dialog holds a stack of views, so that a place's reviews can return to the place.
function pushView(groupId, ...children) {
  const previous = dialog.open && dialog.firstChild;
  const { scrollTop } = dialog;
  const button = html("button", { class: "more" }, previous ? messages.back : messages.close);
  button.addEventListener("click", () => {
    if (!previous) return dialog.close();
    dialog.replaceChildren(previous);
    dialog.scrollTop = scrollTop;
  });
  const title = html("h2", { id: "details-title" }, data.groups[groupId].name);
  const view = html("div", { "data-group": groupId }, html("div", { class: "bar" }, title, button), ...children);
  dialog.replaceChildren(view);
  if (!dialog.open) dialog.showModal();
  dialog.scrollTop = 0;
  return view;
}

function showPlace(groupId) {
  const { answer, months } = data.groups[groupId];
  const view = pushView(groupId, html("p", {}, answer), createFindings(groupId, false));
  if (months.length) appendChart(view, months);
  view.append(html("h4", {}, messages.reviews), createReviewList({ group: groupId }));
}

// A clicked element inherits each part of its filter from the nearest ancestor that sets it.
function readFilter(target) {
  const read = (name) => target.closest(`[data-${name}]`)?.dataset[name];
  const readNumber = (name) => read(name) && Number(read(name));
  const filter = Object.fromEntries(["group", "aspect", "label", "topic", "total"].map((n) => [n, readNumber(n)]));
  const period = read("current") !== undefined && data.groups[filter.group].period;
  const dayBefore = read("before") && new Date(Date.parse(read("before")) - 1).toISOString().slice(0, 10);
  [filter.from, filter.to] = period || [read("from"), read("to") ?? dayBefore];
  return filter;
}

document.addEventListener("click", ({ target }) => {
  if (target === dialog) return dialog.close();
  const opener = target.closest("[data-open]");
  if (!opener || !getSelection().isCollapsed) return;
  const filter = readFilter(target);
  if (opener.dataset.open === "place") return showPlace(filter.group);
  if (opener.dataset.open === "cell") {
    filter.aspect = opener.cellIndex - 2;
    filter.label ??= heatSection.dataset.mode === "i" ? 2 : 0;
  }
  pushView(filter.group, createReviewList(filter, filter.total));
});

for (const card of document.querySelectorAll("article")) {
  card.append(createFindings(Number(card.dataset.group), true));
}
document
  .getElementById("priorities")
  ?.append(
    html("h2", {}, messages.priorities),
    html("p", { class: "muted" }, messages.priorities_note),
    createPriorityTable(data.groups[0], false),
  );
