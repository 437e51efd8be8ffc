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

// Four digits at most, as in 8,192, 16.38K or 2.5M.
function brief(value) {
  const rounded = +value.toPrecision(4),
    size = Math.abs(rounded);
  if (size < 1e4) return count(rounded);
  const [unit, letter] = size >= 1e9 ? [1e9, "G"] : size >= 1e6 ? [1e6, "M"] : [1e3, "K"];
  return `${+(rounded / unit).toPrecision(4)}${letter}`;
}

function formatCell(value, type) {
  if (value == null) return "";
  if (typeof value === "string") return value;
  return type === "share" ? percent(value) : type === "real" ? value.toFixed(3) : count(value);
}

// A note may start with a name, which must keep its case.
function sentence(text) {
  return /^(the|this|there|machines|against) /.test(text) ? `${text[0].toUpperCase()}${text.slice(1)}.` : `${text}.`;
}

function sourceLine(row) {
  return row.file == null ? "" : `${row.file.split("/").pop()}:${row.line ?? "?"}`;
}
