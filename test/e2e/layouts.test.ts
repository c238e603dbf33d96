import { expect, test } from "bun:test";
import { inBothModes } from "../harness";

const body = (reply) => reply.split("\n").slice(1, -1);

inBothModes("layouts", (context) => {
  const view = async (html) => body((await context.open(html)).replace(/\be\d+\b/g, "e"));
  const reading = async () => body(await context.agent.call("bb_read"));

  test("a row stays a row when a cell starts like a heading, or holds one under column headers", async () => {
    const lines = await view(`<table><tr><th> # <th>Name<tr><td># of cups<td><h2>Tea</h2><p>green
    <tr><td colspan=2><h3>Cold</h3><p>iced<p>still<tr><td>| 2<td>\`\`\`</table>`);
    expect(lines).toEqual([
      "| # | Name |",
      "| # of cups | Tea green |",
      "### Cold",
      "iced",
      "still",
      "| \\| 2 | ``` |",
    ]);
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

  const LEDGER = [
    ["Name", "Debit", "Credit"],
    ["Rent", "900", ""],
    ["Pay", "", "2000"],
  ];
  const ledger = (row) =>
    LEDGER.map((cells, at) => row(cells.map((cell) => `<div>${cell}</div>`).join(" "), at)).join("");
  const GRID = "display: grid; grid-template-columns: repeat(3, 1fr)";

  test.each([
    ["rows that are grids", ledger((cells) => `<div style="${GRID}">${cells}</div>`)],
    ["one grid", `<div style="${GRID}">${ledger((cells) => cells)}</div>`],
    [
      "rows without boxes",
      `<div dir=rtl style="${GRID}">${ledger((cells) => `<div style="display: contents">${cells}</div>`)}</div>`,
    ],
    [
      "flexible rows under a header of their own",
      `<style>.row { display: flex } .row > * { flex: 1 }</style>${ledger((cells, at) => `<div class=row>${cells}<i hidden>x</i></div>${at ? "" : "<main>"}`)}`,
    ],
  ])("a table that is drawn by %s keeps its empty cells", async (_, html) => {
    expect(await view(html)).toEqual(["| Name | Debit | Credit |", "| Rent | 900 | |", "| Pay | | 2000 |"]);
    expect(await reading()).toEqual([
      "| Name | Debit | Credit |",
      "| --- | --- | --- |",
      "| Rent | 900 |  |",
      "| Pay |  | 2000 |",
    ]);
  });

  test("the cursors of a long drawn table yield each row whole", async () => {
    const rows = Array.from({ length: 900 }, (_, at) => [`Name ${at}`, "", `${at}`]);
    const cells = rows.flat().map((cell) => `<div>${cell}</div>`);
    let reply = await context.open(`<div style="${GRID}"><b>A</b><b>B</b><b>C</b>${cells.join("\n")}</div>`);
    const lines = [];
    for (let cursor = ""; ; reply = await context.agent.view({ cursor })) {
      lines.push(...reply.split("\n").filter((line) => !/^[<[]/.test(line)));
      cursor = /cursor=(\w+)/.exec(reply)?.[1];
      if (!cursor) break;
    }
    expect(lines).toEqual(["| A | B | C |", ...rows.map(([name, , number]) => `| ${name} | | ${number} |`)]);
  });

  test("neither cards nor items with one text are tables", async () => {
    const card = (name) => `<div style="height: 150px">${name}</div>`;
    const item = (name) => `<div style="${GRID}"><i></i><span>${name}</span><b>new</b></div>`;
    const lines = await view(
      `<div style="${GRID}">${[..."ABCDEF"].map(card).join("")}</div>${item("Tea")}${item("Jam")}`,
    );
    expect(lines.join(" ")).toBe("A B C D E F Tea new Jam new");
  });

  test("a box beside a drawn table is no row for having as many children", async () => {
    const rows = ledger((cells) => `<div style="${GRID}">${cells}</div>`);
    const lines = await view(`${rows}<div style="display: grid"><p>One<p>Two<p>Three</div>`);
    expect(lines.slice(2)).toEqual(["| Pay | | 2000 |", "One", "Two", "Three"]);
  });

  test("tiles of several lines are no table, and a bar in a cell is no icon", async () => {
    const tiles = [..."ABCDEF"].map((name) => `<div><div>${name}</div><div>1</div></div>`).join("");
    expect((await view(`<div style="${GRID}">${tiles}</div>`)).join("")).toBe("A1B1C1D1E1F1");
    expect(
      await view('<table><tr><td>Tea<td><div style="width: 60px; height: 6px; background: red"></div></table>'),
    ).toEqual(["| Tea | |"]);
  });

  test("an item inside another is indented, and one of a tree has its level", async () => {
    const lines = await view(`<ul><li>Fruit<ul><li>Apple<ol><li>Cox</ol><li>Pear</ul><li>Salt</ul>
    <ul style="list-style: none"><li><p>Ann</p><button>Reply</button><ul style="list-style: none"><li><p>Bo</p><button>Reply</button></ul>
    <li><p>Cy</p><button>Reply</button></ul>
    <div role=tree><div role=treeitem>src</div><div role=group><div role=treeitem>a</div></div><div role=treeitem aria-level=3>b</div></div>`);
    expect(lines).toEqual([
      ...["- Fruit", "  - Apple", "    1. Cox", "  - Pear", "- Salt"],
      ...["Ann", '[e button "Reply"]', '  Bo [e button "Reply"]', 'Cy [e button "Reply"]'],
      ...['[e treeitem "src"]', '[e treeitem "a" level=2]', '[e treeitem "b" level=3]'],
    ]);
  });

  const CHAPTERS = `h2 { counter-increment: a } h2::before { content: counter(a, upper-roman) ". " }
  h3::before { counter-increment: b; content: counter(a) "." counter(b) " " }</style>
  <h2>A</h2><h3>a</h3><h3>b</h3><h2>B</h2><div><h3>c</h3></div><h3 hidden>d</h3><section><h2>C</h2><h3>e</h3></section><h3>f</h3>`;

  test.each([
    ["headings", `<style>body { counter-reset: a 2 } h2 { counter-reset: b } ${CHAPTERS}`],
    ["headings under a counter of the page", `<style>body { counter-reset: a b } h2 { counter-reset: b } ${CHAPTERS}`],
    ["headings that set one", `<style>body { counter-reset: a b } h2 { counter-set: b 4 } ${CHAPTERS}`],
    [
      "clauses",
      `<style>ol { list-style: none; counter-reset: s } li { counter-increment: s } li::before { content: counters(s, ".") " " }</style>
    <ol><li>A<ol><li>B<li>C</ol><ol><li>D</ol><li style="display: flex">E</ol><ol><li>F</ol>`,
    ],
  ])("%s have the numbers that Chrome draws from a style's counters", async (_, html) => {
    const url = context.site.page(html);
    const words = (lines) => lines.join("").replace(/[-#\s]/g, "");
    const shown = words(body(await context.agent.go(url)));
    const page = await context.browser.target(url);
    const { documents, strings } = await page.send("DOMSnapshot.captureSnapshot", { computedStyles: [] });
    await page.detach();
    const drawn = words(documents[0].layout.text.map((index) => strings[index]));
    expect([shown, words(await reading())]).toEqual([drawn, drawn]);
  });

  test("the words around a counter stay text, and are left out with it where it is not drawn", async () => {
    const lines =
      await view(`<style>h2::before { counter-increment: a; content: "$& " counter(a) } .faint::before { opacity: 0 }</style>
    <h2>Tea</h2><h2 class=faint>Jam</h2>`);
    expect(lines).toEqual(["## $& 1 Tea", "## Jam"]);
  });

  test("an empty link can be clicked where it is stretched over its card, and is left out where it is not", async () => {
    const lines = await view(`<style>.wide::after { content: ""; position: absolute; inset: 0 }</style>
    <div style="position: relative">Mug <a class=wide aria-label=Open href=# onclick="record('mug')"></a></div><a href=/x></a>`);
    expect(lines).toEqual(["Mug [Open](e)"]);
    await context.agent.act(["click", 'link "Open"']);
    expect(context.site.take()).toEqual(["mug"]);
  });

  test("text that is placed outside a box that clips it is left out, unless it is a slide or holds a control", async () => {
    const frame = (...parts) =>
      `<div style="position: relative; overflow: hidden; width: 200px; height: 30px">${parts.map(([place, html]) => `<div style="position: absolute; width: 200px; ${place}">${html}</div>`).join("")}</div>`;
    const lines = await view(
      frame(["left: 300px", "Aside"]) +
        frame(["top: 100%", "Below"]) +
        frame(["left: 0", "First"], ["left: 100%", "Second"]) +
        frame(["top: 100%", "<button>Add</button>"]),
    );
    expect(lines).toEqual(["First", "Second", '[e button "Add"]']);
  });
});
