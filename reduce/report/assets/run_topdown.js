// The top-down tree, and its first level over time.

const TREE_LEVEL_HEIGHT = 34;

// Each node lies beneath its parent, as wide as its share.
function treeBlocks(rows, parent, level, from) {
  return rows
    .filter(row => row.level === level && row.share > 0 && row.node.startsWith(parent))
    .map(row => {
      const x = from,
        name = row.node.split("/").pop();
      const colour = lighten(TOPDOWN_COLOURS.get(row.node.split("/")[0]) ?? GREY, 0.3 * (level - 1));
      from += row.share * WIDE;
      return [
        block(
          x,
          (level - 1) * TREE_LEVEL_HEIGHT,
          from - x,
          TREE_LEVEL_HEIGHT - 1,
          colour,
          `${row.node}: ${percent(row.share)}, ${count(row.slots)} slots`,
          `${name} ${percent(row.share)}`,
          name,
          percent(row.share, 0),
        ),
        treeBlocks(rows, `${row.node}/`, level + 1, x),
      ];
    });
}

function topdownLegend() {
  return [...TOPDOWN_COLOURS].map(([name, colour]) => ({name, colour}));
}

function topdownSection(run) {
  const table = run.tables.tma,
    depth = Math.max(...table.rows.map(row => row.level));
  return section(
    "topdown",
    "Top-down tree",
    "Where every dispatch slot went. Each level divides the one above it." +
      (run.retired_micro_ops || run.trace?.micro_ops ? " A slot holds one micro-op." : ""),
    table.rows.length > 0 &&
      chart(
        {title: "Dispatch slots", width: WIDE, height: depth * TREE_LEVEL_HEIGHT, entries: topdownLegend()},
        treeBlocks(table.rows, "", 1, 0),
      ),
    notesOf(table),
    foldedTable("Every node", table),
  );
}

function timeChart(bins) {
  const start = bins[0].from_cycle,
    left = PLOT.left,
    right = WIDE - 22,
    bottom = 190;
  const x = scale([0, bins.at(-1).to_cycle - start], [left, right], {
      steps: Math.round(WIDE / 114),
      exact: true,
      whole: true,
    }),
    y = scale([0, 1], [bottom, 8]);
  const columns = bins
    .filter(bin => bin.slots > 0)
    .map(bin => {
      const from = x(bin.from_cycle - start),
        width = x(bin.to_cycle - start) - from;
      const shares = [...TOPDOWN_COLOURS].map(([name, colour]) => ({
        name,
        colour,
        share: bin[name.replace("-", "_")] / bin.slots,
      }));
      let below = 0;
      return svg(
        "g",
        {"shape-rendering": "crispEdges"},
        tooltip(
          `Cycles ${count(bin.from_cycle)} to ${count(bin.to_cycle)}: IPC ${bin.ipc.toFixed(2)}\n` +
            shares.map(({name, share}) => `${name} ${percent(share)}`).join("\n"),
        ),
        shares.map(({colour, share}) =>
          svg("rect", {x: from, width, y: y((below += share)), height: y(0) - y(share), fill: colour}),
        ),
      );
    });
  return chart(
    {title: "Dispatch slots over time", width: WIDE, height: bottom + AXIS_HEIGHT, entries: topdownLegend()},
    bottomAxis(x, bottom, bottom, "cycles from the start of the window"),
    leftAxis(y, left, right, "share of slots", percentTick),
    columns,
  );
}

function timeSection({trace}, detail) {
  const table = detail.tma_over_time;
  return section(
    "time",
    "Over time",
    "The first level through the window. " +
      `The height of retiring is ${trace?.micro_ops ? "micro-ops a cycle" : "IPC"} over the core's width.`,
    table.rows.length > 0 ? timeChart(table.rows) : notesOf(table),
  );
}
