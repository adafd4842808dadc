// Only the chosen passage is drawn, since all of DROP would be too much for a browser.
const byId = (id) => document.getElementById(id);
const passages = JSON.parse(byId("data").textContent);
const counted = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;

// append() makes text nodes of strings, so nothing in the data is read as markup.
function element(tag, className, ...children) {
  const node = Object.assign(document.createElement(tag), { className });
  node.append(...children);
  return node;
}

function drawLink(link, drawn) {
  const source = element("span", "source", link.source, link.score === null ? "" : ` ${link.score.toFixed(2)}`);
  source.dataset.source = link.source;
  const partner = element(drawn.has(link.id) ? "button" : "span", "", link.text);
  partner.onclick = () => drawn.get(link.id)?.focus();
  const tie = element("div", "faint", link.arguments.join(" \u2194 "));
  return element("div", "link", source, element("div", "", partner, tie));
}

function drawPassage(passage, questions) {
  const drawn = new Map(questions.map((question) => [question.id, element("div", "question")]));
  for (const question of questions) {
    const node = Object.assign(drawn.get(question.id), { tabIndex: -1, title: question.id });
    node.append(
      element("div", "", element("b", "", question.text), " ", element("span", "faint", question.answer.join("; "))),
      question.program ? element("code", "", question.program) : element("div", "faint", `No program: ${question.reason}`),
      ...question.links.map((link) => drawLink(link, drawn)),
    );
  }
  byId("passage").replaceChildren(
    element("h2", "", passage.id),
    element("p", "passage", passage.text),
    element("h3", "", `${questions.length} of ${counted(passage.questions.length, "question")}`),
    ...drawn.values(),
  );
}

function filter() {
  const [search, split, source, reason] = ["search", "split", "source", "reason"].map((id) => byId(id).value);
  const has = (text) => (text ?? "").toLowerCase().includes(search.trim().toLowerCase());
  const list = document.createDocumentFragment();
  for (const passage of passages) {
    const named = has(passage.id) || has(passage.text);
    const questions = passage.questions.filter((question) =>
      (named || has(question.id) || has(question.text) || has(question.program))
      && (!split || question.split === split)
      && (!reason || question.reason === reason)
      && (!source || question.links.some((link) => link.source === source)));
    if (!questions.length) continue;
    const links = questions.reduce((sum, question) => sum + question.links.length, 0);
    const about = `${questions[0].split}, ${counted(questions.length, "question")}, ${counted(links, "link")}`;
    const button = element("button", "", passage.id, element("span", "faint", about));
    button.onclick = () => {
      byId("list").querySelector("[aria-current]")?.removeAttribute("aria-current");
      button.setAttribute("aria-current", "true");
      drawPassage(passage, questions);
    };
    list.append(button);
  }
  byId("matches").textContent = counted(list.childElementCount, "passage");
  byId("list").replaceChildren(list);
  byId("passage").replaceChildren();
  byId("list").firstChild?.click();
}

byId("filters").addEventListener("input", filter);
filter();
