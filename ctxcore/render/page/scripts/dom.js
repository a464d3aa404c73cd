// Builds the page's elements. Text goes in as text nodes, so no name is ever read as markup.

export const byId = (id) => document.getElementById(id);

/** Attributes and children that are null are left out. */
export function element(tag, attributes, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== null) node.setAttribute(name, value);
  }
  node.append(...children.flat().filter((child) => child !== null));
  return node;
}

/** A link that makes a choice. Its key finds it again once the page has been redrawn. */
export function choice({ key, href, chosen = false }, ...children) {
  const attributes = { href, "data-key": key, "aria-current": chosen ? "true" : null };
  return element("a", attributes, ...children);
}

export function aside(...children) {
  return element("p", { class: "aside" }, ...children);
}

/** A row of large figures from [label, value] pairs. */
export function facts(pairs) {
  const fact = ([label, value]) => [element("dt", {}, label), element("dd", {}, value)];
  return pairs.map((pair) => element("div", {}, fact(pair)));
}

export function bar(part, all, look = "") {
  const filled = element("i", { style: `width: ${all ? (100 * part) / all : 0}%` });
  return element("span", { class: `bar ${look}` }, filled);
}

/** A column has a `heading`, a function that gives its `cell`, and maybe a `look`. */
export function table(look, columns, rows) {
  const heading = (column) => {
    return element("th", { scope: "col", class: column.look ?? null }, column.heading);
  };
  const cell = (row, column) => {
    if (column === columns[0]) return element("th", { scope: "row" }, column.cell(row));
    const attributes = { class: column.look ?? null, "data-heading": column.heading };
    return element("td", attributes, column.cell(row));
  };
  const line = (row) =>
    element(
      "tr",
      {},
      columns.map((column) => cell(row, column)),
    );
  const head = element("thead", {}, element("tr", {}, columns.map(heading)));
  return element("table", { class: look }, head, element("tbody", {}, rows.map(line)));
}

/** A long table is built only while the `details` that holds it is open. */
export function fillWhenOpen(details, build) {
  const fill = () => {
    if (details.open) details.querySelector(".scroll").replaceChildren(build());
  };
  details.ontoggle = fill;
  fill();
}

/** Redraws, and hands the keyboard's place to the new element with the same key. */
export function keepingFocus(redraw) {
  const key = document.activeElement.dataset.key;
  redraw();
  if (key === undefined) return;
  const successor = document.querySelector(`[data-key="${CSS.escape(key)}"]`) ?? byId("selection");
  successor.focus({ preventScroll: true });
}
