// The causal chain as a timeline in three layers: software, pipeline and resources.

const CHAIN_LEFT = Math.min(370, 0.45 * WIDE),
  CHAIN_RIGHT = WIDE - 22,
  LANE_PITCH = 25,
  LANE_HEIGHT = 18,
  LAYER_GAP = 5,
  LAYER_LEAST_HEIGHT = 72, // room for its name
  CHAIN_INSTRUCTIONS = 8;
const STAGES = [
  {name: "front end", from: "fetch_cycle", to: "dispatch_cycle", colour: YELLOW},
  {name: "waits to issue", from: "dispatch_cycle", to: "issue_cycle", colour: PALE_GREY},
  {name: "executes or loads", from: "issue_cycle", to: "writeback_cycle", colour: BLUE},
  {name: "waits to commit", from: "writeback_cycle", to: "commit_cycle", colour: "#ecc6db"},
];
const SOFTWARE_COLOUR = "#8fd9c1",
  RESOURCE_COLOUR = "#93cbf0";
// What an instruction does in a hop, by the hop's cause.
const HOP_PHRASES = {
  mshr: "waits for a free entry",
  miss: "holds an entry",
  dram: "is served by DRAM",
  "dram-queue": "waits in the queue",
  llc: "is served by the LLC",
  l2: "is served by the L2",
  l1d: "hits",
  "data-memory": "is served by the memory",
  return: "awaits the data's return",
  "rob-head": "blocks the head",
  oldest: "holds up the pipeline",
  "iq-wait": "is delayed",
  "issue-wait": "is delayed",
  "commit-wait": "is delayed",
  "rob-drain": "is delayed",
  memory: "loads",
  port: "waits for a unit",
  execute: "executes",
};

// The hops to the oldest instruction in flight, and what that is called.
const HEAD_ROLES = {"rob-head": "ROB head: ", oldest: "oldest: "};

function stageCycles(instruction) {
  return STAGES.flatMap(stage => [instruction[stage.from], instruction[stage.to]]).filter(cycle => cycle != null);
}

// A long chain keeps its start, its end and the instruction that binds.
function chosenInstructions(instructions, hops) {
  const binding = hops.find(hop => hop.binding);
  return instructions.filter(
    (one, i) =>
      i < CHAIN_INSTRUCTIONS - 2 ||
      i === instructions.length - 1 ||
      one.seq === binding?.seq ||
      instructions.length <= CHAIN_INSTRUCTIONS,
  );
}

// A lane is {name, spans}, and a span is {from, to, colour, texts}, with its texts from long to short.
function softwareLanes(instructions) {
  const place = one => [one.function, sourceLine(one)].filter(Boolean).join("  ");
  return [...groupBy(instructions.filter(place), one => `${place(one)} ${one.iteration}`).values()].map(group => {
    const [from, to] = extent(group.flatMap(stageCycles)),
      {iteration} = group[0];
    const texts = [iteration == null ? "outside loops" : `loop iteration ${count(iteration)}`];
    return {name: place(group[0]), spans: [{from, to, colour: SOFTWARE_COLOUR, texts}]};
  });
}

// It comes first, since a long name loses its end.
function microOpPrefix({micro_op_unit: unit}) {
  return unit ? `${unit} of ` : "";
}

function pipelineLanes(instructions, hops) {
  return instructions.map(one => {
    const role = one.hop === 0 ? "symptom: " : (HEAD_ROLES[hops[one.hop].cause] ?? "");
    const spans = STAGES.filter(stage => one[stage.from] != null && one[stage.to] > one[stage.from]).map(stage => {
      const cycles = one[stage.to] - one[stage.from];
      return {
        from: one[stage.from],
        to: one[stage.to],
        colour: stage.colour,
        texts: [`${stage.name}, ${counted(cycles, "cycle")}`, count(cycles)],
      };
    });
    return {
      name: `${role}${one.pc ?? `seq ${one.seq}`}  ${microOpPrefix(one)}${one.disassembly ?? ""}`,
      bold: one.hop === 0,
      spans,
      instruction: one,
    };
  });
}

// A hop that takes in both an instruction's wait and its execution is named for the longer.
function hopPhrase(hop, instructions) {
  const issue = instructions.find(one => one.seq === hop.seq).issue_cycle,
    mixed = hop.hop > 0 && !HEAD_ROLES[hop.cause] && hop.from_cycle < issue && issue < hop.to_cycle;
  return `${mixed ? "mostly " : ""}${HOP_PHRASES[hop.cause] ?? `waits (${hop.cause})`}`;
}

// An instruction's hop that later hops divide would only repeat them.
function resourceLanes(hops, instructions) {
  const divided = hop =>
    hop.hop > 0 && !HEAD_ROLES[hop.cause] && hop.src === hop.seq && hops[hop.hop + 1]?.seq === hop.seq;
  const shown = hops.filter(
    hop =>
      hop.to_cycle > hop.from_cycle && instructions.some(one => one.seq === hop.seq) && (hop.binding || !divided(hop)),
  );
  return [...groupBy(shown, hop => hop.resource ?? hop.cause)].flatMap(([name, group]) => {
    const lanes = [];
    for (const hop of group) {
      const cycles = hop.to_cycle - hop.from_cycle,
        phrase = hopPhrase(hop, instructions);
      const span = {
        from: hop.from_cycle,
        to: hop.to_cycle,
        colour: hop.binding ? VERMILION : RESOURCE_COLOUR,
        texts: [`${hop.pc ?? ""} ${phrase}, ${counted(cycles, "cycle")}`, `${phrase}, ${count(cycles)}`, count(cycles)],
      };
      const free = lanes.find(lane => lane.spans.every(other => other.to <= span.from || other.from >= span.to));
      if (free) free.spans.push(span);
      else lanes.push({name, spans: [span]});
    }
    return lanes;
  });
}

// The text of a lane's only span goes beside it when it does not fit inside.
function drawLane(lane, x) {
  const middle = lane.y + LANE_HEIGHT / 2;
  return [
    label(CHAIN_LEFT - 10, middle, lane.name, {
      anchor: "end",
      room: CHAIN_LEFT - 40,
      bold: lane.bold,
      style: "white-space:pre",
    }),
    lane.spans.map(({from, to, colour, texts}) => {
      const width = Math.max(x(to) - x(from), 2),
        before = x(from) - CHAIN_LEFT > CHAIN_RIGHT - x(to),
        room = before ? x(from) - CHAIN_LEFT : CHAIN_RIGHT - x(to);
      const beside =
        lane.spans.length === 1 && textWidth(texts[0]) + 6 > width && texts.find(text => textWidth(text) <= room);
      return [
        block(
          x(from),
          lane.y,
          width,
          LANE_HEIGHT,
          colour,
          `${lane.name}: ${texts[0]}; cycles ${count(from)} to ${count(to)}`,
          ...(beside ? [] : texts),
        ),
        beside && label(before ? x(from) - 5 : x(from) + width + 5, middle, beside, {anchor: before && "end"}),
      ];
    }),
  ];
}

// An arrow leaves each instruction where its hop ends, for the one that waited for it.
function chainArrows(lanes, instructions, hops, x) {
  return lanes.slice(1).map((lane, i) => {
    const at = x(hops[lane.instruction.hop].to_cycle),
      tip = lanes[i].y + LANE_HEIGHT - 4;
    const direct = instructions.indexOf(lane.instruction) === instructions.indexOf(lanes[i].instruction) + 1;
    return [
      line(at, lane.y + LANE_HEIGHT / 2, at, tip + 5, INK, {"stroke-width": 1.5, "stroke-dasharray": !direct && "2 2"}),
      svg("path", {d: `M${at} ${tip}l4 7h-8z`}),
    ];
  });
}

// Stacks the layers, gives each lane its `y`, and returns their backgrounds and where the last one ends.
function layerBands(layers) {
  let bottom = -LAYER_GAP;
  const bands = layers.map(([name, lanes]) => {
    const top = bottom + LAYER_GAP,
      padding = LANE_PITCH - LANE_HEIGHT,
      lanesHeight = lanes.length * LANE_PITCH - padding,
      height = Math.max(lanesHeight + 2 * padding, LAYER_LEAST_HEIGHT);
    lanes.forEach((lane, i) => (lane.y = top + (height - lanesHeight) / 2 + i * LANE_PITCH));
    bottom = top + height;
    return [
      svg("rect", {y: top, width: WIDE, height, fill: PAPER}),
      svg("rect", {y: top, width: 22, height, fill: NAVY}),
      label(0, 0, name, {anchor: "middle", colour: WHITE, transform: `translate(11 ${top + height / 2}) rotate(-90)`}),
    ];
  });
  return {bands, bottom};
}

function chainChart(hops, all) {
  const instructions = chosenInstructions(all, hops),
    pipeline = pipelineLanes(instructions, hops);
  const layers = [
    ["Software", softwareLanes(instructions)],
    ["Pipeline", pipeline],
    ["Resources", resourceLanes(hops, instructions)],
  ].filter(([, lanes]) => lanes.length);
  const [start, end] = extent([
    ...instructions.flatMap(stageCycles),
    ...layers.at(-1)[1].flatMap(lane => lane.spans.flatMap(span => [span.from, span.to])),
  ]);
  const axis = scale([0, end - start], [CHAIN_LEFT, CHAIN_RIGHT], {
      steps: Math.round(WIDE / 130),
      exact: true,
      whole: true,
    }),
    x = cycle => axis(cycle - start);
  const {bands, bottom} = layerBands(layers),
    colours = layers.flatMap(([, lanes]) => lanes.flatMap(lane => lane.spans.map(span => span.colour)));
  return chart(
    {
      title: "From the worst symptom to what held it up",
      width: WIDE,
      height: bottom + AXIS_HEIGHT,
      entries: [
        ...STAGES,
        {name: "in a resource", colour: RESOURCE_COLOUR},
        {name: "the binding wait", colour: VERMILION},
      ].filter(entry => colours.includes(entry.colour)),
      caption:
        all.length > instructions.length &&
        `${instructions.length} of the chain's ${all.length} instructions are drawn; ` +
          "a dotted arrow passes over the others.",
    },
    bands,
    bottomAxis(axis, 0, bottom, `cycles after cycle ${count(start)}`, count),
    layers.map(([, lanes]) => lanes.map(lane => drawLane(lane, x))),
    chainArrows(pipeline, all, hops, x),
  );
}

// The stored rows are the largest of each resource, and few enough to stand on one page.
function holderTable(holders) {
  const names = [
    "resource",
    "pc",
    "function",
    "kind",
    "wrong_path",
    "holders",
    "cycles",
    "outlived_squash",
    "iterations",
  ];
  return [
    html("h3", {}, "Who held those resources meanwhile"),
    dataTable({...holders, total: 0}, names, holders.rows.length),
    holders.total > holders.rows.length &&
      note(
        `These are the longest holders, in ${count(holders.rows.length)} of ${count(holders.total)} rows. `,
        "'microflow analyze RUN holders' prints all.",
      ),
  ];
}

// Where no instruction waits, there is no chain. An in-order core has no queues for anything to hold.
function chainSection(run, {chain, chain_stages: stages, holders}) {
  if (chain.rows.length > 0 && !chain.rows.some(hop => hop.to_cycle > hop.from_cycle)) return null;
  return section(
    "chain",
    "Causal chain",
    "The worst instance of the worst symptom, followed back through what it waited for. " +
      "An arrow points from an instruction to the one that it held up.",
    stages.rows.length > 0 && chainChart(chain.rows, stages.rows),
    notesOf(chain),
    holders.rows.length > 0 && !run.trace?.in_order && holderTable(holders),
    run.trace?.micro_ops && note("A row of the pipeline, and a holder, is one micro-op of its instruction."),
    foldedTable("Every hop", chain, [
      "hop",
      "seq",
      "pc",
      "function",
      "disassembly",
      "micro_op",
      "cause",
      "resource",
      "from_cycle",
      "to_cycle",
      "binding",
    ]),
  );
}
