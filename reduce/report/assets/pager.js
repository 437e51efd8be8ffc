// Shows a long list a page at a time, behind a filter. The size of a campaign then costs no time to draw.

const FILTER_FROM_ITEMS = 13;

// `draw` turns a page of items into elements, and is told in words which part of them that is. The filter
// keeps the items whose `textOf` has every word typed.
function pager(items, size, textOf, draw) {
  let kept = items,
    words = [],
    first = 0;
  const body = html("div"),
    place = html("span");
  const turn = pages => () => {
    first += pages * size;
    show();
    const [pressed, other] = pages > 0 ? [on, back] : [back, on];
    if (pressed.disabled) other.focus({preventScroll: true});
  };
  const back = html("button", {click: turn(-1)}, "Previous"),
    on = html("button", {click: turn(1)}, "Next");
  const box = html("input", {
    type: "search",
    placeholder: "Filter",
    "aria-label": "Filter",
    input: () => {
      words = box.value.toLowerCase().split(/\s+/).filter(Boolean);
      refresh();
    },
  });

  function show() {
    const page = kept.slice(first, first + size);
    place.textContent = page.length
      ? `${count(first + 1)} to ${count(first + page.length)} of ${count(kept.length)}`
      : "Nothing matches";
    back.hidden = on.hidden = kept.length <= size;
    back.disabled = first === 0;
    on.disabled = first + size >= kept.length;
    const matching = words.length ? ` that match "${words.join(" ")}"` : "",
      part = page.length < items.length && `These are rows ${place.textContent}${matching}.`;
    const sideways = body.querySelector(".scroll")?.scrollLeft;
    body.replaceChildren();
    if (page.length) fill(body, {}, [draw(page, part)]);
    if (sideways) body.querySelector(".scroll")?.scrollTo(sideways, 0);
  }

  function refresh() {
    kept = !words.length
      ? items
      : items.filter(item => {
          const text = textOf(item).toLowerCase();
          return words.every(word => text.includes(word));
        });
    first = 0;
    show();
  }

  show();
  const controls =
    items.length >= Math.min(FILTER_FROM_ITEMS, size + 1) && html("div", {class: "pager"}, box, back, on, place);
  return {element: html("div", {}, controls, body), refresh};
}
