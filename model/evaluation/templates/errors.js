const NOUN = "question";
const NO_ANSWER = "(no answer)";
const KEPT = ["search", "outcome", "sort", "reverse"];
const questions = passages.flatMap((passage) => passage.questions.map((question) => ({ ...question, passage })));
const lastSteps = new Map(); // by question, so that it reopens where it was left

// The accepted answer that a run was scored against is named where it is not the first.
function matched(question, run) {
  if (run.matched === null || run.matched === question.accepted[0]) return "";
  return aside(run.f1 === 100 ? "matches " : "nearest to ", marked(run.matched));
}

const columns = {
  question: { value: (question) => question.text },
  kind: { value: (question) => question.kind },
  gold: {
    value: (question) => question.accepted[0] ?? "",
    more: (question) => question.accepted.slice(1).map((answer) => aside("or ", marked(answer))),
  },
};
runs.forEach((run, index) => {
  const prefix = index ? "second " : "";
  columns[`${prefix}answer`] = {
    value: (question) => question.runs[index].prediction || NO_ANSWER,
    more: (question) => [matched(question, question.runs[index])],
    owner: runs.length > 1 && run,
  };
  if (questions.some((question) => question.runs[index].confidence !== null)) {
    columns[`${prefix}confidence`] = { value: (question) => question.runs[index].confidence?.toFixed(2) ?? "" };
  }
  columns[`${prefix}F1`] = { value: (question) => `${question.runs[index].f1}` };
});
const alignment = (name) => (/F1|confidence/.test(name) ? "number" : "");
const sortedBy = () => (Object.hasOwn(columns, view.sort) ? view.sort : "F1");

// What starts with a number goes first, by its value. A collator alone puts 99.9 before 99.71.
const collator = new Intl.Collator("en", { numeric: true });
const leadingNumber = (text) => Number(text.replaceAll(",", "").match(/^-?\d*\.?\d+/)?.[0] ?? Number.MAX_VALUE);
const order = (a, b) => leadingNumber(a) - leadingNumber(b) || collator.compare(a, b);

// What a search covers: the texts that a closed row shows and, by name, those that it does not.
const seen = (question) => [question.text, question.kind, ...question.accepted, ...question.runs.map((run) => run.prediction)];
const unseen = (question) => ({
  passage: question.passage.text,
  id: question.id,
  "own columns": question.slices.join("; "),
  "passage's id": question.passage.id,
  "gold program": question.program,
  program: question.runs[0].program,
  "second program": question.runs[1]?.program,
});

// Shades are flat triples of start, end and tenths. They count characters as Python does.
function shaded(className, text, shades) {
  const characters = [...text];
  const part = (start, end) => marked(characters.slice(start, end).join(""));
  const node = element("p", className);
  for (let at = 0; at < shades.length; at += 3) {
    const shade = element("mark", "shade", part(shades[at], shades[at + 1]));
    shade.style.setProperty("--weight", shades[at + 2] / 10);
    node.append(part(shades[at - 2] ?? 0, shades[at]), shade);
  }
  node.append(part(shades.at(-2) ?? 0));
  return node;
}

// view.step holds the chosen step of each run, such as "2,0".
function drawRun(question, run, index) {
  const chosen = runs.map((_, at) => Number(view.step?.split(",")[at]) || 0);
  const nodes = run.steps.map((step, at) => {
    const chooser = button(`step ${index} ${at}`, () => show({ step: chosen.with(index, at).join() }), element("code", "", step.heading));
    chooser.setAttribute("aria-pressed", at === chosen[index]);
    return element("label", "node", chooser, element("span", "faint", readable(step.likeliest)));
  });
  const step = run.steps[chosen[index]] ?? { workings: [], question: [], passage: [] };
  return element(
    "div", "card run",
    element("h2", "", runs[index]),
    element("p", "", element("b", "answer", marked(run.prediction || NO_ANSWER)), matched(question, run)),
    ...run.notes.map((note) => element("p", "faint", note)),
    element("p", "", element("code", "", marked(run.program ?? "No program"))),
    ...nodes,
    ...step.workings.map((line) => element("p", "faint note", `This step ${line}.`)),
    element("h3", "", "Question"), shaded("question", question.text, step.question),
    element("h3", "", "Passage"), shaded("passage", question.passage.text, step.passage),
  );
}

function drawQuestion(question) {
  const isOpen = question.id === view.open;
  const toggle = () => openRow(isOpen ? {} : { open: question.id, step: lastSteps.get(question.id) });
  const opener = button(`row ${question.id}`, toggle, marked(question.text));
  opener.className = "row plain";
  opener.setAttribute("aria-expanded", isOpen);
  const row = element("tr", "", ...Object.entries(columns).map(([name, { value, more }]) => {
    const contents = name === "question"
      ? [opener, isHit(...seen(question)) ? "" : whereFound(unseen(question))]
      : [marked(value(question)), ...(more?.(question) ?? [])];
    const cell = element("td", alignment(name), ...contents);
    cell.dataset.label = name;
    return cell;
  }));
  if (!isOpen) return [row];
  lastSteps.set(question.id, view.step);
  const steps = element(
    "td", "",
    element("p", "faint", marked(question.id), ", on ", marked(question.passage.id), ". Gold program: ", element("code", "", marked(question.program ?? "none"))),
    element("p", "faint kind", `Kind: ${explained(question.kind)}`),
    element("div", "cards", ...question.runs.map((run, index) => drawRun(question, run, index))),
  );
  return [row, element("tr", "opened", Object.assign(steps, { colSpan: row.cells.length }))];
}

function drawHeading([name, { owner }]) {
  const sort = () => {
    show({ ...FROM_THE_TOP, sort: name, reverse: name === sortedBy() && !view.reverse ? "yes" : "" });
    if (byId("list").getBoundingClientRect().top < 0) byId("list").scrollIntoView();
  };
  const heading = element("th", alignment(name), button(`sort ${name}`, sort, name), owner ? aside(owner) : "");
  if (name === sortedBy()) heading.setAttribute("aria-sort", view.reverse ? "descending" : "ascending");
  return heading;
}

function matching() {
  const { value } = columns[sortedBy()];
  return questions
    .filter((question) => (!view.kind || question.kind === view.kind)
      && (!view.slice || question.slices.includes(view.slice))
      && (!view.outcome || question.outcomes.includes(view.outcome))
      && isHit(...seen(question), ...Object.values(unseen(question))))
    .sort((a, b) => !value(a) - !value(b) || (view.reverse ? -1 : 1) * order(value(a), value(b)));
}

function drawList(shown) {
  byId("meaning").textContent = view.kind && explained(view.kind);
  byId("list").tHead.replaceChildren(element("tr", "", ...Object.entries(columns).map(drawHeading)));
  byId("rows").replaceChildren(...shown.flatMap(drawQuestion));
  document.documentElement.style.scrollPaddingTop = `${byId("list").tHead.offsetHeight + 16}px`; // the headings stay in view
}

const revealOpened = () => reveal(byId("list").querySelector("[aria-expanded=true]"));
