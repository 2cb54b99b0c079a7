// What moves the timelines: dragging, the buttons above them, and selecting a reason.
const REASON_MARGIN_S = 30;
const SHORTEST_VIEW_S = 10;

async function timelines(place, trip, columns) {
  const article = place.closest("article");
  const chosen = article.querySelector(".chosen");
  const whole = [columns.time_s[0] - 0.5, columns.time_s.at(-1) + 0.5];
  let [view, marked, reasonButton] = [whole];
  const show = (range) => drawTimelines(place, trip, columns, (view = range), marked);

  // The view at `scale` times its length, and `shift` lengths later, within the trip.
  function moved(scale, shift) {
    const length = Math.min(Math.max(scale * (view[1] - view[0]), SHORTEST_VIEW_S), whole[1] - whole[0]);
    const from = Math.min(Math.max((view[0] + view[1] - length) / 2 + shift * length, whole[0]), whole[1] - length);
    return [from, from + length];
  }

  function choose(button) {
    reasonButton?.closest("tr").removeAttribute("aria-current");
    [reasonButton, marked] = [button, trip.events[button.dataset.event]];
    button.closest("tr").setAttribute("aria-current", true);
    chosen.firstElementChild.textContent = `${clock(marked.time_s)} · ${marked.text}`;
    chosen.hidden = false;
    show([marked.time_s - REASON_MARGIN_S, marked.time_s + marked.duration_s + REASON_MARGIN_S]);
    place.parentElement.scrollIntoView();
    chosen.focus({ preventScroll: true });
  }

  const actions = {
    earlier: () => show(moved(1, -0.5)),
    later: () => show(moved(1, 0.5)),
    closer: () => show(moved(0.4, 0)),
    wider: () => show(moved(2.5, 0)),
    whole: () => show(whole),
    leave: () => reasonButton.focus(),
  };

  await show(whole);
  place.on("plotly_relayout", (change) => show(change["xaxis.autorange"] ? whole : [...place.layout.xaxis.range]));
  article.addEventListener("click", ({ target }) => {
    actions[target.dataset.action]?.();
    const button = target.closest(".events tr")?.querySelector("button");
    if (button) choose(button);
  });
  chosen.addEventListener("keydown", ({ key }) => key === "Escape" && actions.leave());
}
