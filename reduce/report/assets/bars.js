// Horizontal bars. A row is {group, name, link} and its figures; rows of one group stand together under its name.

const BAR_PITCH = 21,
  BAR_HEIGHT = 18,
  GROUP_GAP = 7,
  LEAST_TICK_PITCH = 65,
  BARS_A_PAGE = 30;

// Lays out the rows' names, and returns where each row and the bars begin. A long name takes several lines, or with
// `shortens` loses its middle.
function barRows(rows, width, shortens) {
  const widest = (key, bold) => Math.max(...rows.map(row => (row[key] ? textWidth(row[key], bold) + 12 : 0)));
  const groupWidth = Math.min(widest("group", true), 0.2 * width),
    left = Math.min(groupWidth + widest("name"), (shortens ? 0.44 : 0.55) * width),
    room = left - groupWidth - 11;
  const heightOf = lines => BAR_PITCH + (lines.length - 1) * LINE_PITCH;
  let bottom = 2,
    groupBottom = 0;
  const tops = [],
    names = rows.map((row, i) => {
      const opens = row.group && row.group !== rows[i - 1]?.group;
      const top = opens && i ? Math.max(bottom, groupBottom) + GROUP_GAP : bottom,
        middle = top + BAR_HEIGHT / 2;
      const lines = shortens ? [row.name] : wrapText(row.name, room),
        group = opens && wrapText(row.group, groupWidth - 11, true);
      tops.push(top + (heightOf(lines) - BAR_PITCH) / 2);
      bottom = top + heightOf(lines);
      if (opens) groupBottom = top + heightOf(group);
      const name = paragraph(left - 8, middle, lines, {anchor: "end", room, colour: row.link && LINK});
      return [opens && paragraph(0, middle, group, {bold: true}), row.link ? svg("a", {href: row.link}, name) : name];
    });
  return {left, tops, names, bottom: Math.max(bottom, groupBottom)};
}

function rowTitle(row) {
  return row.group ? `${row.group} on ${row.name}` : row.name;
}

// Each row's `parts` is a Map from a name in `colours` to its share.
function stackedBars({title, axis, colours, tips = {}, caption}, rows) {
  const {left, tops, names, bottom} = barRows(rows, WIDE),
    x = scale([0, 1], [left, WIDE - 18]);
  const used = [...colours].filter(([name]) => rows.some(row => row.parts.get(name) > 0));
  const bars = rows.map((row, i) => {
    let at = 0;
    return used
      .filter(([name]) => row.parts.get(name) > 0)
      .map(([name, colour]) => {
        const share = row.parts.get(name),
          from = x(at);
        return block(
          from,
          tops[i],
          x((at += share)) - from,
          BAR_HEIGHT,
          colour,
          `${rowTitle(row)}: ${name} ${percent(share)}`,
          `${name} ${percent(share, 0)}`,
          percent(share, 0),
        );
      });
  });
  const entries = used.map(([name, colour]) => ({name, colour, tip: tips[name]}));
  return chart(
    {title, width: WIDE, height: bottom + AXIS_HEIGHT, entries, caption},
    bottomAxis(x, 0, bottom, axis, percentTick),
    names,
    bars,
  );
}

// Each row has a `value` or null, the `text` beside its bar, and a `colour`. Bars grow from `origin`.
function valueBars({title, axis, origin = 0, format, whole, shortens, width = NARROW, ...frame}, rows) {
  const {left, tops, names, bottom} = barRows(rows, width, shortens);
  const margin = Math.max(...rows.map(row => textWidth(row.text))) + 12;
  const steps = Math.max(1, Math.min(8, Math.floor((width - margin - left) / LEAST_TICK_PITCH)));
  const range = extent([origin, ...rows.map(row => row.value ?? origin)]),
    x = scale(range, [left + 4, width - margin], {steps, whole});
  const bars = rows.map((row, i) => {
    const [from, to] = extent([x(origin), x(row.value ?? origin)]);
    return [
      row.value != null &&
        block(from, tops[i], Math.max(to - from, 1), BAR_HEIGHT, row.colour ?? BLUE, `${rowTitle(row)}: ${row.text}`),
      label(to + 5, tops[i] + BAR_HEIGHT / 2, row.text, {colour: row.value == null && SOFT}),
    ];
  });
  return chart(
    {title, width, height: bottom + AXIS_HEIGHT, ...frame},
    bottomAxis(x, 0, bottom, axis, format),
    names,
    bars,
    line(x(origin), 0, x(origin), bottom, SOFT),
  );
}
