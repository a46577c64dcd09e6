// Searching, sorting and collapsing tables.

const collator = new Intl.Collator(messages.tag, { numeric: true });

function getSortKey(cell, section) {
  if ("value" in cell.dataset) return cell.dataset.value ? Number(cell.dataset.value) : null;
  if (section.id !== "heat" || cell.tagName === "TH") return cell.textContent.trim() || null;
  const figure = cell.querySelector(section.dataset.mode);
  return figure ? Number(figure.textContent.replace(messages.decimal, ".").replace(/[<>]/, "").replace("−", "-")) : 0;
}

function sortRows(rows, column, direction, section) {
  const keyed = rows.map((row) => [getSortKey(row.cells[column], section), row]);
  keyed.sort(([a], [b]) => {
    if (a === null || b === null) return (a === null) - (b === null);
    return direction * (typeof a === "number" ? a - b : collator.compare(a, b));
  });
  return keyed.map(([, row]) => row);
}

function bindTable(section) {
  const body = section.querySelector("tbody");
  const search = section.querySelector("input");
  const limit = Number(section.dataset.rows);
  const moreButton = html("button", { class: "more" });
  const emptyNote = html("p", { class: "muted" }, messages.no_match);
  const headers = [...section.querySelectorAll("th[data-sort]")];
  let rows = [...body.rows];
  let expanded = false;

  function updateRows() {
    const query = foldText(search?.value ?? "");
    const getNames = (row) => [...row.querySelectorAll(".link, .place, .chips, .trend")];
    let matchCount = 0;
    for (const row of rows) {
      row.hidden = query && !getNames(row).some((name) => foldText(name.textContent).includes(query));
      row.classList.toggle("collapsed", !row.hidden && ++matchCount > limit && !expanded);
    }
    moreButton.hidden = matchCount <= limit;
    moreButton.textContent = expanded ? messages.show_fewer : formatMessage("show_all", { n: formatCount(matchCount) });
    emptyNote.hidden = matchCount > 0;
  }

  function sortBy(header) {
    const current = { ascending: 1, descending: -1 }[header.getAttribute("aria-sort")];
    const direction = current ? -current : Number(header.dataset.sort);
    for (const other of headers) other.removeAttribute("aria-sort");
    header.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
    rows = sortRows(rows, header.cellIndex, direction, section);
    body.append(...rows);
    updateRows();
  }

  for (const header of headers) {
    header.append(html("button", {}, [...header.childNodes]));
    header.addEventListener("click", () => sortBy(header));
  }
  if (search) {
    search.hidden = rows.length <= limit / 3;
    search.addEventListener("input", updateRows);
  }
  moreButton.addEventListener("click", () => {
    expanded = !expanded;
    updateRows();
    if (!expanded) moreButton.scrollIntoView({ block: "nearest" });
  });
  section.querySelector(".scroll").after(emptyNote, moreButton);
  updateRows();
}

document.querySelectorAll("[data-rows]").forEach(bindTable);

// Each mode of the heat map shows one kind of element in every cell.
const heatSection = document.getElementById("heat");
if (heatSection) {
  bindSwitch(heatSection.querySelector(".switch"), (index) => (heatSection.dataset.mode = "bui"[index]));
}
