// The list of reviews behind a number, with a search box and filters.

const PAGE_SIZE = 30;
const SPAN_COLORS = ["negative", "neutral", "positive"];
let parsedReviews;

// Parsed on first use, so that the page opens quickly. The keys are those of review_payload.py.
function getReviews() {
  parsedReviews ??= JSON.parse(document.getElementById("reviews").textContent).map((review) => ({
    group: review.g,
    date: review.d,
    stars: review.s,
    label: review.l,
    row: review.r,
    origin: review.f,
    text: review.t,
    opinions: review.o.map(([aspect, label, start, end]) => ({ aspect, label, start, end })),
    topics: review.k.map(([topic, start, end]) => ({ topic, label: 0, start, end })),
  }));
  return parsedReviews;
}

// With an aspect, `label` is the sentiment on that aspect. Otherwise it is the review's.
function getEvidence(review, { aspect, label, topic }) {
  if (topic !== undefined) return review.topics.filter((span) => span.topic === topic);
  if (aspect === undefined) return review.opinions;
  return review.opinions.filter((span) => span.aspect === aspect && (label ?? span.label) === span.label);
}

function matchesFilter(review, filter) {
  const { group, aspect, label, topic, stars, from, to, query } = filter;
  if (group && review.group !== group) return false;
  if ((from || to) && !(review.date >= (from || "0") && review.date <= (to || "9"))) return false;
  if (stars !== undefined && Math.round(review.stars) !== stars) return false;
  if (aspect === undefined && label !== undefined && review.label !== label) return false;
  if (topic !== undefined && !getEvidence(review, { topic }).length) return false;
  if (aspect !== undefined && !getEvidence(review, { aspect, label }).length) return false;
  if (!query) return true;
  review.foldedText ??= foldText(review.text);
  return query.every((word) => review.foldedText.includes(word));
}

function markEvidence(text, spans) {
  // Offsets count code points, as Python does.
  const characters = [...text];
  const nodes = [];
  let offset = 0;
  for (const { start, end, label } of spans) {
    if (start < offset) continue;
    const evidence = html("mark", { class: SPAN_COLORS[label] }, characters.slice(start, end).join(""));
    nodes.push(characters.slice(offset, start).join(""), evidence);
    offset = end;
  }
  return [...nodes, characters.slice(offset).join("")];
}

function renderReview(review, filter) {
  const { name, color } = data.labels[review.label];
  const details = [
    review.stars && `${String(review.stars).replace(".", messages.decimal)} ★`,
    review.date,
    !filter.group && review.group && data.groups[review.group].name,
    review.origin,
    formatMessage("row", { n: review.row }),
  ];
  return html(
    "li",
    {},
    html("small", {}, createColorKey(color), [name, ...details].filter(Boolean).join(" · ")),
    html("blockquote", {}, markEvidence(review.text, getEvidence(review, filter))),
  );
}

function createSelect(name, options, value) {
  if (!options.length) return null;
  const select = html(
    "select",
    { name, "aria-label": messages[`any_${name}`] },
    html("option", { value: "" }, messages[`any_${name}`]),
    options.map(([key, text]) => html("option", { value: key }, text)),
  );
  select.value = value ?? "";
  return select;
}

function createFilterForm(filter) {
  const topics = [...data.topics.entries()].filter(([, topic]) => topic.group === filter.group);
  const hasStars = getReviews().some((review) => review.stars);
  const createDateInput = (name) =>
    data.groups[0].months.length &&
    html("label", {}, messages[name], " ", html("input", { type: "date", name, value: filter[name] ?? "" }));
  return html(
    "div",
    { class: "filters" },
    html("input", { type: "search", name: "query", placeholder: messages.search, "aria-label": messages.search }),
    createSelect("topic", topics.map(([id, topic]) => [id, topic.name]), filter.topic),
    createSelect("aspect", [...data.aspects.entries()], filter.aspect),
    createSelect("label", data.labels.map((label, index) => [index, label.name]), filter.label),
    createSelect("stars", hasStars ? [1, 2, 3, 4, 5].map((stars) => [stars, `${stars} ★`]) : []),
    createDateInput("from"),
    createDateInput("to"),
  );
}

// `total` is the number that was clicked. It exceeds the matches where the page is at its size limit.
function createReviewList(initialFilter, total) {
  const form = createFilterForm(initialFilter);
  const status = html("p", { class: "muted", role: "status" });
  const list = html("ol", { class: "reviews" });
  const moreButton = html("button", { class: "more" }, messages.show_more);
  let filter, matches;

  function appendPage() {
    const shownCount = list.children.length;
    list.append(...matches.slice(shownCount, shownCount + PAGE_SIZE).map((r) => renderReview(r, filter)));
    moreButton.hidden = list.children.length === matches.length;
  }

  function applyFilter(expectedCount) {
    filter = { group: initialFilter.group };
    for (const { name, value, type } of form.querySelectorAll("[name]")) {
      if (value) filter[name] = type === "select-one" ? Number(value) : value;
    }
    filter.query &&= foldText(filter.query).split(/\s+/);
    matches = getReviews().filter((review) => matchesFilter(review, filter));
    const counts = { n: formatCount(matches.length), total: formatCount(expectedCount ?? 0) };
    const isComplete = data.isComplete || expectedCount === matches.length;
    const key = isComplete ? "match_count" : expectedCount ? "partial_count" : "sample_count";
    status.textContent = formatMessage(key, counts);
    list.replaceChildren();
    appendPage();
  }

  form.addEventListener("input", () => applyFilter());
  moreButton.addEventListener("click", appendPage);
  applyFilter(total);
  return html("div", {}, form, status, list, moreButton);
}
