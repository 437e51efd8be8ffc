// Figures and names as people read them.

const GROUPED = new Intl.NumberFormat("en-US");

function count(value) {
  return GROUPED.format(value);
}

function counted(value, noun) {
  return `${count(value)} ${noun}${value === 1 ? "" : /(ch|s)$/.test(noun) ? "es" : "s"}`;
}

function percent(share, digits = 1) {
  return `${(100 * share).toFixed(digits)}%`;
}

function times(ratio) {
  return `${ratio.toFixed(2)}×`;
}

function brief(value) {
  for (const [size, letter] of [
    [1e9, "G"],
    [1e6, "M"],
    [1e4, "K"],
  ])
    if (Math.abs(value) >= size) return `${+(value / (letter === "K" ? 1e3 : size)).toPrecision(4)}${letter}`;
  return count(+value.toPrecision(4));
}

function formatCell(value, type) {
  if (value == null) return "";
  if (typeof value === "string") return value;
  return type === "share" ? percent(value) : type === "real" ? value.toFixed(3) : count(value);
}

function sentence(text) {
  return /^(the|this|there|machines|against) /.test(text) ? `${text[0].toUpperCase()}${text.slice(1)}.` : `${text}.`;
}

function sourceLine(row) {
  return row.file == null ? "" : `${row.file.split("/").pop()}:${row.line ?? "?"}`;
}
