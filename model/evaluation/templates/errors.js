const ROWS = 200; // drawn at a time
const questions = passages.flatMap((passage) => passage.questions.map((question) => ({ ...question, passage })));
const columns = {
  question: (question) => question.text,
  kind: (question) => question.kind,
  gold: (question) => question.gold,
  answer: (question) => question.runs[0].answer,
  F1: (question) => question.runs[0].f1,
  ...(runs.length > 1 && {
    "second answer": (question) => question.runs[1].answer,
    "second F1": (question) => question.runs[1].f1,
  }),
};
const alignment = (name) => (name.endsWith("F1") ? "number" : "");
const order = new Intl.Collator("en", { numeric: true }).compare;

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

function drawRun(question, run, index) {
  const texts = element("div", "");
  const choose = (chosen) => {
    const step = run.steps[chosen] ?? { question: [], passage: [] };
    buttons.forEach((node, at) => node.setAttribute("aria-pressed", at === chosen));
    texts.replaceChildren(
      element("h3", "", "Question"), shaded("question", question.text, step.question),
      element("h3", "", "Passage"), shaded("passage", question.passage.text, step.passage),
    );
  };
  const buttons = run.steps.map((step, at) => button(`step ${index} ${at}`, () => choose(at), element("code", "", step.heading)));
  choose(0);
  return element(
    "div", "card",
    element("h2", "", `${runs[index]}: ${run.answer || "(no answer)"}`),
    element("p", "", element("code", "", marked(run.program ?? "No program"))),
    ...run.steps.map((step, at) => element("div", "node", buttons[at], element("span", "faint", step.likeliest))),
    ...run.notes.map((note) => element("p", "faint", note)),
    texts,
  );
}

function drawQuestion(question) {
  const isOpen = question.id === view.open;
  const opener = button(`row ${question.id}`, () => show({ open: isOpen ? "" : question.id }, true), marked(question.text));
  opener.className = "row plain";
  opener.setAttribute("aria-expanded", isOpen);
  const row = element("tr", "", ...Object.entries(columns).map(([name, value]) => {
    const cell = element("td", alignment(name), name === "question" ? opener : marked(`${value(question)}`));
    cell.dataset.label = name;
    return cell;
  }));
  if (!isOpen) return [row];
  const steps = element(
    "td", "",
    element("p", "faint", marked(question.id), ", on ", marked(question.passage.id), ". Gold program: ", element("code", "", marked(question.program ?? "none"))),
    element("div", "cards", ...question.runs.map((run, index) => drawRun(question, run, index))),
  );
  return [row, element("tr", "opened", Object.assign(steps, { colSpan: row.cells.length }))];
}

function draw() {
  const sorted = Object.hasOwn(columns, view.sort) ? view.sort : "F1";
  const found = questions
    .filter((question) => (!view.kind || question.kind === view.kind)
      && (!view.outcome || question.outcomes.includes(view.outcome))
      && isHit(question.id, question.text, question.kind, question.gold, question.program, question.passage.id,
        question.passage.text, ...question.runs.flatMap((run) => [run.answer, run.program])))
    .sort((a, b) => (view.reverse ? -1 : 1) * order(columns[sorted](a), columns[sorted](b)));
  const headings = Object.keys(columns).map((name) => {
    const sort = () => show({ sort: name, reverse: name === sorted && !view.reverse ? "yes" : "" });
    const heading = element("th", alignment(name), button(`sort ${name}`, sort, name));
    if (name === sorted) heading.setAttribute("aria-sort", view.reverse ? "descending" : "ascending");
    return heading;
  });
  const most = Math.max(Number(view.rows) || ROWS, found.findIndex((question) => question.id === view.open) + 1);
  byId("list").tHead.replaceChildren(element("tr", "", ...headings));
  byId("list").tBodies[0].replaceChildren(...found.slice(0, most).flatMap(drawQuestion));
  byId("matches").textContent = counted(found.length, "question");
  Object.assign(byId("more"), { hidden: found.length <= most, onclick: () => show({ rows: most + ROWS }) });
}
