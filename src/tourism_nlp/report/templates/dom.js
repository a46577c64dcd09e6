"use strict";
// The page's data, number formats and element constructors.

const data = JSON.parse(document.getElementById("data").textContent);
const messages = data.messages;

const formatMessage = (key, values) => messages[key].replace(/\{(\w+)\}/g, (_, name) => values[name]);
const formatCount = (value) => value.toLocaleString("en").replaceAll(",", messages.thousands);
const formatDecimal = (value) => value.toFixed(2).replace(".", messages.decimal).replace("-", "−");
const sum = (values) => values.reduce((total, value) => total + value, 0);
const foldText = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().trim();

function formatPercent(share) {
  const digits = (share > 0 && share < 0.0995) || (share > 0.99 && share < 1) ? 1 : 0;
  const rounded = Math.floor(share * 10 ** (2 + digits) + 0.5) / 10 ** digits;
  const text = (digits && { 0: "<0.1", 100: ">99.9" }[rounded]) || rounded.toFixed(digits);
  return formatMessage("percent", { value: text.replace(".", messages.decimal) });
}

// Strings among `children` become text nodes, so a review can never become markup.
function populateNode(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.flat().filter(Boolean));
  return node;
}

const html = (tag, attributes, ...children) =>
  populateNode(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  populateNode(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const createColorKey = (color) => html("i", { class: `key ${color}` });

function bindSwitch(group, onSelect) {
  const buttons = [...group.children];
  buttons.forEach((button, index) =>
    button.addEventListener("click", () => {
      for (const other of buttons) other.setAttribute("aria-pressed", other === button);
      onSelect(index);
    }),
  );
  group.hidden = false;
  return buttons;
}
