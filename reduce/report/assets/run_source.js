// For a trace that does not record everything, such as an imported log: what is recorded, and what is inferred.

function sourceSection({trace}) {
  if (!trace?.inferred) return null;
  const facts = trace.inferred_facts?.length ? trace.inferred_facts : ["each stage's last input, from their times"];
  return section(
    "source",
    "Source",
    `What this ${trace.source} trace does and does not record.`,
    html(
      "dl",
      {},
      html("dt", {}, "Recorded"),
      html("dd", {}, "When each instruction passed each stage, and so cycles, IPC and the length of each wait."),
      html("dt", {}, "Inferred"),
      html("dd", {}, `The critical path, its causes and the causal chain. They rest on ${facts.join("; ")}.`),
    ),
  );
}
