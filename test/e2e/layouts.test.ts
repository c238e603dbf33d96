import { expect, test } from "bun:test";
import { useAgent } from "../harness";

const context = useAgent();
const body = (reply) => reply.split("\n").slice(1, -1);
const view = async (html) => body((await context.open(html)).replace(/\be\d+\b/g, "e"));
const reading = async () => body(await context.agent.call("bb_read"));

test("a row stays a row when a cell starts like a heading, or holds one under column headers", async () => {
  const lines = await view(`<table><tr><th> # <th>Name<tr><td># of cups<td><h2>Tea</h2><p>green
    <tr><td colspan=2><h3>Cold</h3><p>iced<p>still<tr><td>| 2<td>\`\`\`</table>`);
  expect(lines).toEqual(["| # | Name |", "| # of cups | Tea green |", "### Cold", "iced", "still", "| \\| 2 | ``` |"]);
  expect((await reading()).slice(0, 3)).toEqual(["| # | Name |", "| --- | --- |", "| \\# of cups | Tea<br>green |"]);
});

test("a table without headers that holds a heading only lays the page out", async () => {
  expect(await view("<table><tr><td>Menu<td><h2>Tea</h2><p>green</table>")).toEqual(["Menu", "## Tea", "green"]);
});

test("a row of one cell keeps its paragraphs", async () => {
  expect(await view("<table><tr><td><p>lower(text)<p>Makes it small.</table>")).toEqual([
    "lower(text)",
    "Makes it small.",
  ]);
});

test("nameless icons in cells are told apart by how they are drawn", async () => {
  const icon = (path) => `<svg width=16 height=16><path d="${path}"/></svg>`;
  const [tick, cross] = [icon("M1 8L6 14L15 2"), icon("M1 1L15 15L1 15L15 1")];
  const lines = await view(`<table><tr><td>Backups<td>${cross}<td><div><span>${tick}</span></div><td>${tick}${cross}
    <tr><td>Mail ${tick}<td><div style="opacity: 0">${tick}</div><td><div></div><td>${cross}</table>`);
  expect(lines).toEqual(["| Backups | ![icon 1] | ![icon 2] | ![icon 2, icon 1] |", "| Mail | | | ![icon 1] |"]);
  expect((await reading())[0]).toBe("| Backups | icon 1 | icon 2 | icon 2, icon 1 |");
});

test("neither a badge nor text for screen readers breaks its sentence", async () => {
  const html = `<p>The job is <span style="display: inline-flex"><span>half</span><span>done</span></span>
    <span style="position: absolute; clip: rect(0, 0, 0, 0)">unseen</span> today.`;
  expect(await view(html)).toEqual(["The job is half done today."]);
  expect(await reading()).toEqual(["The job is half done today."]);
});

test("a tall card keeps its lines, and a row of as many parts does not", async () => {
  const parts = ["Starter", "Up to 3", "5 GB", "7 days", "Mail"];
  const item = `${parts.map((part) => `<p>${part}</p>`).join("")}<p><button>Buy</button></p>`;
  const lines = await view(`<div class=plan>${item}</div><div class=plan style="display: flex">${item}</div>`);
  expect(lines).toEqual([...parts, '[e button "Buy"]', `${parts.join(" ")} [e button "Buy"]`]);
});

test("swatches, counts and bare links get a hint that tells them apart, and a field none from its looks", async () => {
  const lines = await view(`<style>a, i { display: inline-block; min-width: 9px; height: 9px }</style>
    <p><input type=radio name=colour value=red><label><input type=radio name=colour><i class=bi-moon></i></label>
    <p><button><i class="fa fa-heart"></i> 12</button> <a href=/inbox><i class=bi-bell></i>3</a> <a href=/2>2</a>
    <p><a href="#" class="btn next-slide"></a> <a href="#" class=btn></a> <a href="/files/plan.pdf?v=1"></a> <a href="javascript:void(0)" id=print></a>
    <p><input class=form-control> <button title=Remove>×</button> <button title=Remove>Cut</button>`);
  expect(lines).toEqual([
    '[e radio "" hint="red"] [e radio "" hint="moon"]',
    '[e button "12" hint="heart"] [3: bell](e) [2](e)',
    "[next-slide](e) [](e) [plan.pdf](e) [print](e)",
    '[e textbox ""] [e button "×" hint="Remove"] [e button "Cut"]',
  ]);
});

test("a state that only a class gives is told", async () => {
  const lines = await view(`<p><a href=/a class="tab active">Area</a> <a href=/b class="tab inactive">Bar</a>
    <ul><li class=selected><a href=/1>One</a> <a href=/edit>Edit</a><li class=disabled><a href=#>Next</a></ul>
    <button class="btn disabled">Send</button>`);
  expect(lines).toEqual([
    "[Area](e) (active) [Bar](e)",
    "- [One](e) (selected) [Edit](e)",
    "- [Next](e) (disabled)",
    '[e button "Send" disabled]',
  ]);
});

test("a link keeps the strike through a former price, and is found with or without it", async () => {
  const lines = await view(`<a href="#" onclick="record('opened')"><b>Hoodie</b> <del> $65 </del> $49</a>`);
  expect(lines).toEqual(["[Hoodie ~~$65~~ $49](e)"]);
  await context.agent.act(["click", 'link "Hoodie ~~$65~~ $49"'], ["click", '"Hoodie $65 $49"']);
  expect(context.site.take()).toEqual(["opened", "opened"]);
});

test("a click that only switches a class says so", async () => {
  const toggle = (name, word) => `<p onclick="this.classList.toggle('${word}')"><span>${name}</span></p>`;
  await context.open(toggle("Star", "starred") + toggle("Mail", "on") + toggle("Save", "has-ripple"));
  const click = (name) => context.agent.act(["click", `"${name}"`]);
  expect(await click("Star")).toBe('nothing changed\n[restyled: the click switched the classes "+starred"]');
  expect(await click("Star")).toContain('"-starred"');
  expect(await click("Mail")).toMatch(/^\+ \[e\d+ clickable "Mail" on\]$/m);
  expect(await click("Save")).toBe("nothing changed");
});

test("like items come in the order that they are drawn in, and the parts of a card in the document's", async () => {
  const rank = (name, order) => `<p class=rank style="order: ${order}">${name}</p>`;
  const post = (name) => `<div class=post><h2>${name}</h2><p>by ${name}</div>`;
  const page =
    await context.open(`<div style="display: grid">${rank("Bronze", 3)}${rank("Gold", 1)}${rank("Silver", 2)}</div>
    <div style="display: grid"><h1>Title</h1><p style="order: -1">Badge</p><div>Text</div></div>
    <div style="display: flex; flex-direction: column-reverse">${["Newest", "Middle", "Oldest"].map(post).join("")}</div>`);
  const posts = ["Oldest", "Middle", "Newest"].flatMap((name) => [`## ${name}`, `by ${name}`]);
  const expected = ["Gold", "Silver", "Bronze", "# Title", "Badge", "Text", ...posts];
  expect(body(page)).toEqual(expected);
  expect((await reading()).filter(Boolean)).toEqual(expected);

  for (const tool of ["bb_snapshot", "bb_read"]) {
    const section = await context.agent.call(tool, { target: 'heading "Middle"' });
    expect(body(section).filter(Boolean)).toEqual(["## Middle", "by Middle"]);
  }
});

test("the options of a disabled group are not offered", async () => {
  const lines = await view("<select aria-label=Size><option>S<optgroup label=Gone disabled><option>M</select>");
  expect(lines).toEqual(['[e combobox "Size" ="S" options="S"]']);
});
