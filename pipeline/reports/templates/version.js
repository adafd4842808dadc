const NOUN = "passage";
const KEPT = ["sort"]; // so that a link lists what is counted beside it
for (const passage of passages) {
  for (const question of passage.questions) {
    question.links = question.links.map(([source, score, partner, ours, theirs, refusal]) => {
      const [id, text, answer] = passage.partners[partner];
      return { source, score, id, text, answer, ours, theirs, refusal };
    });
  }
}

function drawLink(link, key, drawn) {
  const source = element("span", "source", link.refusal ? "refused " : "", link.source, link.score === null ? "" : ` ${link.score.toFixed(2)}`);
  source.dataset.source = link.refusal ? "refused" : link.source;
  const text = marked(link.text ?? "No partner was written.");
  const partner = drawn.has(link.id) ? Object.assign(button(key, () => jump(drawn.get(link.id)), text), { className: "plain" }) : text;
  const side = (owner, step) => (step ? element("div", "faint", `${owner} step: `, element("code", "", marked(step))) : "");
  const why = link.refusal ? element("div", "why", `Refused as ${link.refusal}. ${refusals.get(link.refusal) ?? ""}`) : "";
  const answer = link.answer ? element("div", "faint", "Its answer: ", marked(link.answer)) : "";
  const id = element("span", "faint id", marked(link.id ?? ""));
  return element("div", "link", source, element("div", "", partner, " ", id, answer, side("This question's", link.ours), side("The partner's", link.theirs), why));
}

function drawPassage({ passage, questions }) {
  const drawn = new Map(questions.map((question) => [question.id, element("div", "question")]));
  for (const question of questions) {
    Object.assign(drawn.get(question.id), { tabIndex: -1 }).append(
      element("div", "", element("b", "", marked(question.text)), " ", element("span", "faint id", marked(question.id))),
      element("div", "faint", "Answer: ", marked(question.answers.join(" | ") || "unknown")),
      question.program && !question.guesses.length ? element("code", "program", marked(question.program)) : "",
      ...question.guesses.map((guess) => element("div", "guess", "Guess: ", element("code", "program", marked(guess)))),
      question.rule || question.reason ? element("div", "faint kind", question.program ? "Rule: " : "No program: ", explained(question.rule ?? question.reason)) : "",
      ...question.links.map((link, at) => drawLink(link, `partner ${at} ${question.id}`, drawn)),
    );
  }
  return [
    element("h2", "", marked(passage.id)),
    element("p", "passage", marked(passage.text)),
    element("h3", "", `${questions.length} of ${counted(passage.questions.length, "question")}`),
    ...drawn.values(),
  ];
}

// Sorts in place by the chosen end of the scores. What has no score goes last.
function ranked(items) {
  const key = (item) => (item.score === null ? Number.MAX_VALUE : view.sort === "weakest" ? item.score : -item.score);
  return view.sort ? items.sort((a, b) => key(a) - key(b)) : items;
}

// A passage's questions that pass the filters, each with its links that do.
function narrowed(passage) {
  const named = isHit(passage.id, passage.text);
  const isListed = (link) => (!view.source || link.source === view.source)
    && (view.refusal ? link.refusal && ["any", link.refusal].includes(view.refusal) : !link.refusal);
  const questions = passage.questions.flatMap((question) => {
    const reasons = ["", question.reason, !question.program && "any", question.opening && `begins ${question.opening}`];
    if ((view.split && question.split !== view.split) || !reasons.includes(view.reason)) return [];
    const hit = named || isHit(question.id, question.text, ...question.answers, question.program, ...question.guesses);
    const links = ranked(question.links.filter((link) => isListed(link) && (hit || isHit(link.id, link.text, link.answer, link.ours, link.theirs))));
    return links.length || (hit && !view.source && !view.refusal) ? [{ ...question, links, score: links[0]?.score ?? null }] : [];
  });
  return { id: passage.id, passage, questions: ranked(questions), score: questions[0]?.score ?? null };
}

const matching = () => ranked(passages.map(narrowed).filter(({ questions }) => questions.length));

function drawRow({ id, passage, questions, score }, isOpen) {
  const about = [questions[0].split, counted(questions.length, "question")];
  about.push(counted(questions.reduce((sum, question) => sum + question.links.length, 0), "link"));
  if (view.sort && score !== null) about.push(`${view.sort} ${score.toFixed(2)}`);
  const [{ text, answers, program, links }] = questions;
  const unseen = { passage: passage.text, question: text, answer: answers.join(" | "), program, partner: links[0]?.text };
  const listed = view.reason ? questions.map((question) => aside(marked(question.text))) : [whereFound(unseen)];
  const row = button(`row ${id}`, () => openRow({ open: id }), marked(id), element("span", "faint", about.join(", ")), ...listed);
  row.className = "row";
  row.setAttribute("aria-current", isOpen);
  return row;
}

function drawList(shown, found) {
  byId("asked").textContent = counted(found.reduce((sum, { questions }) => sum + questions.length, 0), "matching question");
  const opened = shown.find(({ id }) => id === view.open) ?? shown[0];
  byId("rows").replaceChildren(...shown.map((one) => drawRow(one, one === opened)));
  byId("passage").replaceChildren(...(opened ? drawPassage(opened) : ["Nothing matches."]));
  // The list scrolls by itself, so it is moved to the chosen row without moving the window.
  const [list, row] = [byId("list"), byId("rows").querySelector("[aria-current=true]")];
  if (row) list.scrollTop = Math.max(row.offsetTop + row.offsetHeight - list.clientHeight, Math.min(list.scrollTop, row.offsetTop));
}

const revealOpened = () => reveal(byId("panes"));
