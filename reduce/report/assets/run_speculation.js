// How mispredictions feed each other and get in the right path's way.

// Without a call on any wrong path, there is nothing to compare.
function cascadeChart({rows}) {
  return (
    rows.slice(1).some(row => row.epochs > 0) &&
    valueBars(
      {
        title: "Cycles to the next misprediction, by wrong-path calls",
        axis: "median cycles",
        whole: true,
        caption: "If calls on the wrong path corrupt the return stack, more calls bring the next misprediction sooner.",
      },
      rows.map(row => ({
        name: `${row.wrong_path_calls} calls`,
        value: row.median_gap,
        text: row.median_gap == null ? "none" : `${count(row.median_gap)} (n = ${count(row.epochs)})`,
      })),
    )
  );
}

// An in-order core's lengths that never occur are left out.
function burstChart({rows}, inOrder) {
  const bursts = rows.find(row => row.length === "2+");
  if (!rows.some(row => row.mispredicts > 0)) return null;
  const crossing =
    bursts.cross_function_share == null
      ? ""
      : `; ${percent(bursts.cross_function_share)} of those are in bursts that cross functions`;
  return valueBars(
    {
      title: "Mispredictions by length of burst",
      axis: "mispredictions",
      whole: true,
      caption: `${percent(bursts.share)} come in bursts, less than 20 cycles apart${crossing}.`,
    },
    rows
      .filter(row => row !== bursts && !(inOrder && row.mispredicts === 0))
      .map(row => ({
        name: row.length === "1" ? "alone" : `burst of ${row.length}`,
        value: row.mispredicts,
        colour: row.length === "1" ? GREY : VERMILION,
        text: count(row.mispredicts),
      })),
  );
}

function densityChart({rows}) {
  return (
    rows.length > 0 &&
    valueBars(
      {
        title: "Misprediction density by function",
        axis: "mispredictions per 1,000 instructions",
        shortens: true,
        caption: "The functions with the most mispredictions come first.",
      },
      rows.map(row => ({
        name: row.function ?? "(no symbol)",
        value: row.mpki,
        colour: VERMILION,
        text: `${row.mpki.toFixed(1)} (${counted(row.branches, "branch")})`,
      })),
    )
  );
}

function wrongPathChart({rows}) {
  return (
    rows.some(row => row.fetched > 0) &&
    valueBars(
      {
        title: "Wrong-path work by the branch behind it",
        axis: "share of wrong-path fetches",
        format: percentTick,
        shortens: true,
      },
      rows.slice(0, 8).map(row => ({
        name: `${row.function ?? ""} ${row.pc ?? ""}`,
        value: row.share,
        colour: VERMILION,
        text: percent(row.share ?? 0),
      })),
    )
  );
}

// A wrong path that never holds a whole entry takes nothing worth plotting.
function theftChart({rows, notes}, column, what) {
  if (!rows.some(row => row.wrong_path_entries >= 1) || !rows.some(row => row[column] > 0)) return null;
  const x = plotX(extent([0, ...rows.map(row => row.wrong_path_entries)])),
    y = plotY(extent([0, ...rows.map(row => row[column])]));
  const coefficient = notes.filter(text => text.includes(what)).map(sentence);
  const caption = [`${count(rows.length)} bins of 256 cycles.`, ...coefficient, "A correlation does not show a cause."];
  return plot(
    {
      title: `Wrong-path IQ entries against right-path ${what}`,
      x,
      y,
      xTitle: "entries that the wrong path holds",
      yTitle: `mean ${what}, cycles`,
      caption: caption.join(" "),
    },
    rows.map(row =>
      marker(x(row.wrong_path_entries), y(row[column]), BLUE, 0, `from cycle ${count(row.from_cycle)}`, {
        "fill-opacity": 0.4,
      }),
    ),
  );
}

// Only a core with a return stack and an issue queue has a wrong path that can disturb them.
function speculationSection({trace}, detail) {
  const inOrder = trace?.in_order,
    wrongPath = trace?.wrong_path ?? true,
    disturbs = wrongPath && !inOrder;
  const charts = [
    burstChart(detail.bursts, inOrder),
    disturbs && cascadeChart(detail.ras_cascade),
    densityChart(detail.mispredict_density),
    wrongPathChart(detail.wrong_path),
    disturbs && theftChart(detail.iq_samples, "dispatch_delay", "dispatch delay"),
    disturbs && theftChart(detail.iq_samples, "iq_wait", "IQ wait"),
  ].filter(Boolean);
  if (inOrder && !charts.length) return null;
  const empty = [detail.bursts, ...(inOrder ? [] : [detail.ras_cascade, detail.iq_samples])].filter(
    table => !table.rows.length,
  );
  return section(
    "speculation",
    "Speculation",
    disturbs
      ? "When mispredictions come, where they come from, and what the wrong path takes from the right one."
      : "When mispredictions come, and where they come from.",
    trace?.wrong_path_inferred && note("A recording has only the right path, so the wrong path here is inferred."),
    html("div", {class: "pair"}, charts),
    [...new Set(empty.flatMap(table => table.notes))].map(text => note(sentence(text))),
    !charts.length && !empty.length && note("No branch was mispredicted in the window."),
    foldedTable("The branches", detail.wrong_path),
  );
}
