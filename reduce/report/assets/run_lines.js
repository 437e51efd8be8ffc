// The user's own lines with their cycles, file by file.

// A line has a row of `lines` for each function that it calls. Each entry is {line, text, costs}.
function mergedLines(costs, texts) {
  const byLine = groupBy(costs, row => row.line),
    textOf = new Map(texts.filter(row => row.text != null).map(row => [row.line, row.text]));
  return [...new Set([...byLine.keys(), ...textOf.keys()])]
    .sort((a, b) => a - b)
    .map(line => ({line, text: textOf.get(line), costs: byLine.get(line) ?? []}));
}

function calleesInWords(costs) {
  return costs
    .filter(row => row.via != null && row.share >= LEAST_SHOWN_SHARE)
    .map(row => `${row.via} ${percent(row.share)}`)
    .join(", ");
}

function sourceRow({line: number, text, costs}, before, {hottest, hasCallees}) {
  const share = sum(costs, row => row.share),
    cycles = sum(costs, row => row.cycles),
    style = `width:calc(var(--meter) * ${Math.min(share / hottest, 1) || 0});background:${ORANGE}`;
  return html(
    "tr",
    {class: `${before && number > before.line + 1 ? "jump" : ""} ${share < hottest / 10 ? "cold" : ""}`},
    html("td", {class: "number"}, number),
    html("td", {}, share >= LEAST_SHOWN_SHARE && [html("span", {class: "meter", style}), percent(share)]),
    html("td", {class: "number"}, cycles > 0 && count(cycles)),
    html("td", {class: "source", title: costs[0]?.function}, text == null ? costs[0].function : html("code", {}, text)),
    hasCallees && html("td", {class: "via"}, calleesInWords(costs)),
  );
}

function fileListing({file, lines, share, problem}, shared) {
  const heading = (name, width, kind) => html("th", {class: kind, style: width && `width:${width}%`}, name);
  return [
    html("h3", {title: file}, `${file.split("/").pop()}: these lines are ${percent(share)} of the window`),
    problem && note(`The text is not shown: ${file} ${problem}.`),
    htmlTable(
      "listing",
      [
        heading("line", 5, "number"),
        heading("critical path", 18),
        heading("cycles", 9, "number"),
        heading(problem ? "function" : "source"),
        shared.hasCallees && heading("spent in", 18),
      ],
      lines.map((one, i) => sourceRow(one, lines[i - 1], shared)),
    ),
  ];
}

// An installed program seldom has lines, but its functions and libraries are known.
function linelessSection(lines) {
  const recorded = lines.rows.some(row => row.module != null);
  return section(
    "lines",
    "Source lines",
    "No costly code has a source line. That needs a program built with -g" +
      (recorded ? ", or its debug symbols installed. These are the costliest functions." : "."),
    recorded && dataTable({...lines, total: 0}, ["function", "module", "via", "share", "cycles", "instructions"]),
  );
}

function linesSection({lines, source}) {
  if (!lines) return null;
  const placed = lines.rows.filter(row => row.file != null),
    unplaced = lines.rows.filter(row => row.file == null);
  const files = [...new Set(source.rows.map(row => row.file))]
    .map(file => {
      const [costs, texts] = [placed, source.rows].map(rows => rows.filter(row => row.file === file));
      return {file, lines: mergedLines(costs, texts), share: sum(costs, row => row.share), problem: texts[0].problem};
    })
    .sort((a, b) => b.share - a.share);
  if (!files.length) return linelessSection(lines);
  const shared = {
    hottest: Math.max(...files.flatMap(file => file.lines.map(one => sum(one.costs, row => row.share)))),
    hasCallees: calleesInWords(placed) !== "",
  };
  const listings = some => some.map(file => fileListing(file, shared)),
    rest = files.slice(OPEN_FUNCTIONS),
    elsewhere = unplaced.map(
      row => `${placedName(row.function ?? "code without a symbol", row.module)} ${percent(row.share)}`,
    );
  return section(
    "lines",
    "Source lines",
    "The lines of your code that hold most of the critical path, with what they spend in libraries.",
    listings(files.slice(0, OPEN_FUNCTIONS)),
    rest.length > 0 && folded(counted(rest.length, "more file"), () => listings(rest)),
    elsewhere.length > 0 && note(`Without source lines: ${elsewhere.join(", ")}.`),
    notesOf(lines),
  );
}
