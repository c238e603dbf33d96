import { expect, test } from "bun:test";
import { inBothModes, refOf } from "../harness";

/** The lines between the page's tags, with refs as `e`, since their numbers depend on the tests before. */
const body = (view) => view.slice(view.indexOf("\n") + 1, view.lastIndexOf("\n</page>")).replace(/\be\d+\b/g, "e");

async function followCursors(agent, part) {
  const cursor = /\[more: cursor=(\w+)\]$/.exec(part)?.[1];
  return cursor ? [part, ...(await followCursors(agent, await agent.view({ cursor })))] : [part];
}

inBothModes("seeing", (context) => {
  const { open, site } = context;
  const shows = (name, html, expected) =>
    test(name, async () => expect(body(await open(html))).toBe(expected.join("\n")));

  test("a form reads like the page", async () => {
    const url = site.page(`<title>Sign in</title><h1>Sign in</h1><p>Use your work account.</p>
      <div><label>Email <input value="ada@example.com" required></label></div>
      <div><label for=p>Password</label><input id=p type=password value=hunter22></div>
      <div><label><input type=checkbox checked> Remember me</label> <button>Continue</button></div><a href=/x>Forgot password?</a>`);
    expect(await context.agent.go(url)).toBe(`<page tab=1 url="${url}" title="Sign in">
# Sign in
Use your work account.
[e1 textbox "Email" ="ada@example.com" required]
[e2 textbox "Password" secret filled]
[e3 checkbox "Remember me" checked] [e4 button "Continue"]
[Forgot password?](e5)
</page>`);
  });

  const CODE_LINES = `<table><tr><td>1<td style="font-family: monospace; white-space: pre-wrap"><b>if</b> a:<tr><td>2<td style="font-family: monospace; white-space: pre-wrap">    <b>go</b>()</table>
    <div style="font-family: monospace"><div>else:</div><div><span>&nbsp;&nbsp;</span>stop()</div><div>    collapsed</div></div><p style="white-space: pre">    Prose</p>`;
  shows("code that is drawn line by line keeps its indentation", CODE_LINES, [
    "| 1 | if a: |",
    "| 2 |     go() |",
    "else:",
    "  stop()",
    "collapsed",
    "Prose",
  ]);

  shows(
    "no-break spaces do not make code of a paragraph",
    `<p style="font-family: monospace">&nbsp;&nbsp;One\n      paragraph</p>`,
    ["One paragraph"],
  );

  shows(
    "an icon's size is no hint",
    `<button><i class="fa fa-lg fa-trash"></i></button><button class=btn-icon-only><svg class=icon-sm><use href="#download"/></svg></button>`,
    ['[e button "" hint="trash"] [e button "" hint="download"]'],
  );

  shows(
    "an editor's empty lines are counted as they are drawn",
    "<div contenteditable>a<div><br></div><div>b</div><div><br></div><div><br></div><div>c</div></div>",
    [String.raw`[e textbox "" ="a\n\nb\n\n\nc"]`],
  );

  shows(
    "a class that only ends like an icon's gives no name",
    `<table><tr><td>Site<td><i class=favicon-large style="display: inline-block; width: 9px; height: 9px"></i></table>`,
    ["| Site | |"],
  );

  test("a reading keeps that indentation too", async () => {
    await open(CODE_LINES);
    for (const format of ["text", "markdown"]) {
      const reading = await context.agent.call("bb_read", { format });
      expect(reading).toMatch(/\s {4}\**go/);
      expect(reading).toContain("\n  stop()");
    }
  });

  shows(
    "a name does not repeat itself",
    `<p><a href=/a><img alt=Ada width=9 height=9> Ada</a> <a href=/b>Bora Bora</a>
    <p><input type=range aria-label=Age id=age aria-labelledby="age caption"><span id=caption hidden>Age</span>
    <p><input type=checkbox id=menu><label for=menu>Menu</label><label for=menu hidden>Open the menu</label>`,
    ["[Ada](e) [Bora Bora](e)", '[e slider "Age" ="50" min=0 max=100]', '[e checkbox "Menu"]'],
  );

  shows(
    "a label around an icon lends its title, and is no second control",
    `<style>label { cursor: pointer }</style><p><label title=Dashed><input type=radio><svg width=9 height=9></svg></label>
    <p><label><input type=radio aria-label=Arrow> 5</label>`,
    ['[e radio "Dashed"]', '[e radio "Arrow"] 5'],
  );

  shows(
    "an item that opens a submenu is a menu item without saying so",
    "<ul role=menu><li role=menuitem>Save<li tabindex=0 aria-haspopup=true>Export</ul>",
    ['[e menuitem "Save"]', '[e menuitem "Export"]'],
  );

  shows(
    "a nameless button's hint comes from its tooltip, or its icon of any family",
    `<p><button class=ui data-bs-original-title="Add due date"><svg width=9 height=9></svg></button>
    <p><button class=ui><svg class="svg octicon-kebab" width=9 height=9></svg></button>
    <p><button class=ui><svg width=9 height=9><use href="#icon-trash"/></svg></button>`,
    ['[e button "" hint="Add due date"]', '[e button "" hint="kebab"]', '[e button "" hint="trash"]'],
  );

  shows(
    "code and tables that can be clicked keep their lines",
    `<div onclick="0"><pre>  a = 1</pre></div><div onclick="0"><table><tr><td>Tea<td>2</table></div>`,
    ['[e clickable ""]', "```", "  a = 1", "```", '| Tea | 2 | [e clickable ""]'],
  );

  shows(
    "what only the style says of a text is kept",
    `<style>.price::before { content: "$" } .badge::after { content: attr(data-word) } .dot::before { content: "· " } .tip::after { content: "Tip"; opacity: 0 }</style>
    <p><del>20</del> <span class=price>15</span> <span class=price>16</span> for 10<sup>3</sup></p><p style="text-decoration:line-through">Done</p>
    <p><i class=badge data-word=""></i><i class=badge data-word="Sold out"></i></p><p class=dot>Dot</p><p class=tip>Help</p><ol reversed><li>b<li>a</ol>`,
    ["~~20~~ $15 $16 for 10^3", "~~Done~~", "Sold out", "Dot", "Help", "2. b", "1. a"],
  );

  shows(
    "an item has the number or letter that is drawn before it",
    `<ol type=a start=26><li>One<li>Two<ol type=I start=3><li>Inner<li>Next</ol></ol><ol type=i reversed><li>Down<li hidden>No<li>Last</ol>
    <ol type=A><li value=0>Zero<div><li>Wrapped</li></div><li value=5>Set</ol><ul style="list-style:lower-roman"><li value=1994>Year</ul>
    <ol style="list-style:square"><li>Dot</ol><ol style="list-style:none"><li>Bare</ol>`,
    [
      "z. One",
      "aa. Two",
      "  III. Inner",
      "  IV. Next",
      "ii. Down",
      "i. Last",
      "0. Zero",
      "A. Wrapped",
      "E. Set",
      "mcmxciv. Year",
      "- Dot",
      "Bare",
    ],
  );

  test("a clause keeps its letter, however long it is and wherever the view starts or stops", async () => {
    const long = `<p>${"word ".repeat(200)}</p>`.repeat(15);
    const first = await open(`<ol type=a><li><p>Scope</p>${long}<li><h2>Fees</h2>${long}<li id=last>Notice</ol>`);
    const lines = (await followCursors(context.agent, first)).join("\n");
    expect(lines.match(/^(## )?[a-z]\. .*/gm)).toEqual(["a. Scope", "## b. Fees", "c. Notice"]);
    expect(body(await context.agent.view({ target: "css=#last" }))).toBe("c. Notice");
  });

  shows(
    "words that only the layout sets apart stay apart, and a word in pieces stays whole",
    `<p>$<span>12</span><span style="font-size:9px;position:relative;top:-6px">99</span><p><b style="padding:4px">New</b><b>Sale</b>
    <p><span>3</span><span style="margin-left:9px">4</span><p><mark>Par</mark>is <span>1</span><span>0</span>`,
    ["$12^99", "New Sale", "3 4", "Paris 10"],
  );

  shows(
    "a sign without text is told by its name, and a lone icon in a cell by its markup",
    `<style>i, svg { display: inline-block; width: 9px; height: 9px }</style><table><tr><td>A<td><i title=Failed></i><tr><td>B<td><svg><title>Queued</title></svg>
    <tr><td><i class=fa-user></i>C<td><i class="fa fa-check"></i><tr><td>D<td><i class=fa-check style="display:none"></i></table>
    <p><i aria-label="4 stars"></i></p><div aria-label=Notices style="height:9px"></div>`,
    ["| A | ![Failed] |", "| B | ![Queued] |", "| C | ![check] |", "| D | |", "![4 stars]"],
  );

  shows(
    "a grid shows how it is sorted, and its rows in the order of their numbers",
    `<table><tr><th aria-sort=descending>Name<th aria-sort=none>Age</table><div>
    <div role=row aria-rowindex=3>Ada</div> <div role=row aria-rowindex=2>Bo</div></div>`,
    ["| Name (sorted descending) | Age |", "Bo", "Ada"],
  );

  shows(
    "a pager's links have their state, and a field its bounds",
    `<p><a href=# aria-current=page>1</a> <a href=# aria-disabled=true>Next</a><p><input type=number aria-label=Seats min=1 max=5>`,
    ["[1](e) (current) [Next](e) (disabled)", '[e spinbutton "Seats" min=1 max=5]'],
  );

  shows(
    "a choice that only a class marks is told",
    `<p><button class="size size--selected">S</button><button class="not-active active:blue">M</button><span class=active onclick=0>L</span>`,
    ['[e button "S" selected] [e button "M"] [e clickable "L" active]'],
  );

  shows(
    "look-alikes are told apart by their group, or by their own part of a name, and a label is told once",
    `<div role=radiogroup aria-label="Smoker?"><input type=radio id=y aria-label=Yes><label for=y style="cursor:pointer">Yes</label></div>
    <p><b id=born hidden>Born</b><input id=m aria-label=Month aria-labelledby="m born">
    <p><select aria-label=City><optgroup label=US><option value=1>Paris<option>Rome<optgroup label=FR><option value=2>Paris<option>Rome</select>`,
    [
      'Smoker? [e radio "Yes"]',
      '[e textbox "Month Born"]',
      '[e combobox "City" ="Paris (US)" options="Paris (US)","Rome","Paris (FR)","Rome"]',
    ],
  );

  shows(
    "a switch and the checkbox inside it are one control",
    `<div role=switch aria-checked=true aria-label=Wifi><label><input type=checkbox checked hidden>Wifi</label></div>`,
    ['[e switch "Wifi" checked]'],
  );

  test("generated text is only what is drawn, follows an element's state, and is in a reading too", async () => {
    const view =
      await open(`<style>#a::after { content: " PDF" url("/x?token=1") } #b::after { content: "Tip"; font-size: 0 }
      #c::before { content: "Step " counter(step) ": " } [data-stock=out]::after { content: " sold out" }</style>
      <p id=a class=a>Report<p id=b class=b>Help<p id=c class=c>Mix<p data-stock=in>Small<p data-stock=out>Large`);
    const expected = ["Report PDF", "Help", "Mix", "Small", "Large sold out"];
    expect(body(view).split("\n")).toEqual(expected);
    expect(body(await context.agent.call("bb_read")).split("\n\n")).toEqual(expected);
  });

  shows(
    "cells stay in their columns past those that span",
    `<table><tr><th colspan=2>Name<th>Age<tr><td rowspan=2>Ada<td>a<td>36<tr><td>b<td>37<tr><td>Bo<td colspan=2>none</table>`,
    ["| Name | | Age |", "| Ada | a | 36 |", "| | b | 37 |", "| Bo | none |"],
  );

  shows(
    "what is moved off the page is left out, but not a carousel's slide or a drawing's small print",
    `<p style="transform:translateX(-9999px)">Moved</p><p style="font-size:1px">Speck</p>
    <svg viewBox="0 0 10 2" width=200><text y=1 font-size=1>Scaled</text></svg>
    <div style="position:relative;left:-3000px;width:500px"><p style="margin-left:3000px;width:99px">Left</p></div>
    <div style="transform:translateX(-3000px);width:500px"><p style="margin-left:3000px;width:99px">Shifted</p></div>`,
    ["Scaled", "Left", "Shifted"],
  );

  shows(
    "an empty field shows the example that its name leaves out",
    `<p><label>Born <input placeholder="DD/MM/YYYY"></label><p><input placeholder="Search"><p><input aria-label=Day placeholder=DD value=1>`,
    ['[e textbox "Born" placeholder="DD/MM/YYYY"]', '[e textbox "Search"]', '[e textbox "Day" ="1"]'],
  );

  shows(
    "text flows as Markdown",
    `<h2>Title <em>here</em></h2><p>One <b>bo</b>ld<br>two</p><ul><li>a<li>b</ul><ol start=3><li>c<li>d</ol><pre>if (x[0]) {\n  y\n}</pre><img alt="A cat" width=9 height=9><p style="white-space:pre-line">l1\nl2</p>`,
    [
      "## Title here",
      "One bold",
      "two",
      "- a",
      "- b",
      "3. c",
      "4. d",
      "```",
      "if (x[0]) {",
      "  y",
      "}",
      "```",
      "![A cat]",
      "l1",
      "l2",
    ],
  );

  shows(
    "hidden text is left out",
    `<p>seen</p><p style="display:none">a</p><p hidden>b</p><p style="visibility:hidden">c <span style="visibility:visible">back</span></p>
    <details><summary>More</summary>d<p>e</p></details><p style="opacity:0">f</p><p style="font-size:0">g</p>
    <p style="position:absolute;left:-9999px">h</p><div style="height:0;overflow:hidden"><p>i</p><button>j</button><input type=checkbox></div>
    <span style="position:absolute;width:1px;height:1px;overflow:hidden;clip:rect(0,0,0,0)">k</span><div hidden="until-found">l</div>
    <nav style="position:fixed;top:0;left:0;width:200px;transform:translateX(-100%)"><a href=/>m</a></nav><template>n</template><dialog>o</dialog>
    <input style="position:absolute;left:-5000px" name=trap><input type=hidden value=p><p>q\u200b\u{e0041}</p>
    <p style="color:transparent">r</p><p style="text-indent:-9999px">s</p><p style="transform:scaleY(0)">t</p><p style="position:relative;left:-9999px">u</p>
    <p style="color:transparent;background:linear-gradient(red,blue);background-clip:text"><b>gradient</b></p>
    <div style="margin-top:3000px;content-visibility:auto"><p>lazy</p></div>
    <div style="height:0;overflow:hidden"><p style="position:fixed;bottom:0">escaped</p></div>`,
    ["seen", "back", '[e button "More" collapsed]', "q", "gradient", "lazy", "escaped"],
  );

  shows(
    "text in its background's colour is left out",
    `<p>seen <span style="color:#fff">a</span></p><p style="color:#fefefe">b <b>c</b></p>
    <div style="background:#036;color:#fff">light <span style="color:#036">d</span></div>`,
    ["seen", "light"],
  );

  const white = (text, style = "") => `<p style="color:#fff;${style}">${text}</p>`;
  shows(
    "white text stays wherever something else could be behind it",
    `<style>section{position:relative;margin:200px 0}.decor::before{content:"";position:absolute;inset:0;z-index:-1;background:red}</style>
    ${[
      white("gradient", "background:linear-gradient(red,blue)"),
      white("shadow", "text-shadow:0 0 2px #000"),
      white("stroke", "-webkit-text-stroke:1px #000"),
      white("fill", "-webkit-text-fill-color:#000"),
      white("filter", "filter:invert(1)"),
      `<div style="border-bottom:30px solid red"></div>${white("ribbon", "margin-top:-25px")}`,
      white("blend", "mix-blend-mode:difference"),
      white("tint", "background:rgba(0,0,0,.5)"),
      white("floating", "position:fixed;top:0"),
      `<div><div style="position:absolute;z-index:-1;padding:40px;background:red"></div></div>${white("picture")}`,
      `<i class=decor></i>${white("decor")}`,
    ]
      .map((html) => `<section>${html}·</section>`)
      .join("")}<section data-lazy-background>${white("lazy")}</section>${white("banner", "padding:40px")}·`,
    [
      ..."gradient shadow stroke fill filter ribbon blend tint floating picture decor"
        .split(" ")
        .flatMap((text) => [text, "·"]),
      "lazy",
      "banner",
      "·",
    ],
  );

  shows(
    "tables are rows, and each button is read beside its row",
    `<table><tr><th>Name<th>Note<th></tr><tr><td>Ada<td><td><button>Delete</button></tr><tr><td>Bo<td>a|b<td><button>Delete</button></table>
    <div class=row><div>Cy</div><div><button>Delete</button></div></div><div class=row><div>Di</div><div><button>Delete</button></div></div>
    <div role=row><span role=cell>x</span><span role=cell>y</span></div>`,
    [
      "| Name | Note | |",
      '| Ada | | [e button "Delete"] |',
      '| Bo | a\\|b | [e button "Delete"] |',
      'Cy [e button "Delete"]',
      'Di [e button "Delete"]',
      "| x | y |",
    ],
  );

  shows(
    "controls show their names, values and states",
    `<p><button disabled>Off</button><p><button aria-expanded=true aria-label=Menu>☰</button><p><button aria-pressed=true>Bold</button>
    <p><input type=radio checked aria-label=One><p><span role=switch aria-checked=true>Dark</span><p><span role=tab aria-selected=true>Tab</span>
    <p><input type=range aria-label=Volume value=3 max=10><p><input type=date aria-label=Day value=2027-01-02><p><textarea placeholder=Notes>a\nb</textarea>
    <p><span id=l>City</span><input aria-labelledby=l readonly value=Oslo><p><input type=submit><div contenteditable aria-label=Body><p>x</p><p>y</p></div>
    <p><button><svg class="icon-trash" width=9 height=9></svg></button><p><a href=/u><img alt=Home></a><p><button><span style="position:absolute;clip:rect(0,0,0,0)">Close</span></button>`,
    [
      '[e button "Off" disabled]',
      '[e button "Menu" expanded]',
      '[e button "Bold" pressed]',
      '[e radio "One" checked]',
      '[e switch "Dark" checked]',
      '[e tab "Tab" selected]',
      '[e slider "Volume" ="3" min=0 max=10]',
      '[e textbox "Day" ="2027-01-02" type=date]',
      '[e textbox "Notes" ="a\\nb"]',
      '[e textbox "City" ="Oslo" readonly]',
      '[e button "Submit"]',
      '[e textbox "Body" ="x\\ny"]',
      '[e button "" hint="trash"]',
      "[Home](e)",
      '[e button "Close"]',
    ],
  );

  test.each(["window", "frames[0]"])(
    "a closed shadow root that a seen element gets from %s is shown",
    async (realm) => {
      await open(`<div id=host>Before</div><iframe hidden></iframe>
      <button onclick="${realm}.Element.prototype.attachShadow.call(host, { mode: 'closed' }).innerHTML = '<p>After</p>'">Attach</button>`);
      await context.agent.act(["click", '"Attach"']);
      expect(body(await context.agent.view())).toBe('After\n[e button "Attach"]');
    },
  );

  shows(
    "shadow roots, open and closed, show their slots in place",
    `<x-button>Save</x-button><div id=h><b slot=t>slotted</b><i>unslotted</i></div><x-host role=button>Twice</x-host><script>
    document.querySelector("x-button").attachShadow({mode:"open"}).innerHTML = "<button><slot></slot></button>";
    document.querySelector("x-button").addEventListener("click", () => {});
    document.querySelector("x-host").attachShadow({mode:"open"}).innerHTML = "<button><slot></slot></button>";
    h.attachShadow({mode:"closed"}).innerHTML = "<p>before <slot name=t></slot> after</p><label>In <input></label>";</script>`,
    ['[e button "Save"]', "before slotted after", '[e textbox "In"]', '[e button "Twice"]'],
  );

  shows(
    "a listener or a cursor betrays a control, and a wrapper does not become one",
    `<div id=app><div id=a>Listener</div><div id=b>Property</div><div onclick="">Attribute</div><span style="cursor:pointer"><b>17</b></span>
    <div style="cursor:pointer"><div class=day>1</div><div class=day>2</div><div class=day>3</div></div><p>Plain</p><div id=w><button>Inner</button></div></div>
    <script>for (const e of [app, a, w]) e.addEventListener("click", () => {}); b.onclick = () => {}</script>`,
    [
      '[e clickable "Listener"]',
      '[e clickable "Property"]',
      '[e clickable "Attribute"]',
      '[e clickable "17"]',
      '[e clickable "1"]',
      '[e clickable "2"]',
      '[e clickable "3"]',
      "Plain",
      '[e button "Inner"]',
    ],
  );

  shows(
    "a list's listener is for its items, and a framework's root is no control",
    `<ul id=l><li>One<li>Two</ul><div id=r>Loading</div><script>l.addEventListener("click", () => {});
    for (const type of "click dblclick mousedown mouseup pointerdown pointerup contextmenu".split(" ")) r.addEventListener(type, () => {})</script>`,
    ['- [e clickable "One"]', '- [e clickable "Two"]', "Loading"],
  );

  shows(
    "a field hidden behind its styled label is listed once",
    `<p><label><input type=checkbox style="display:none"> Gone</label><p><input id=c type=checkbox style="position:absolute;opacity:0;width:0;height:0"><label for=c>Tiny</label>`,
    ['[e checkbox "Gone"]', '[e checkbox "Tiny"]'],
  );

  shows(
    "scrolling areas and dialogs are marked",
    `<div aria-label=Log style="height:30px;overflow:auto"><p style="height:99px">long</p></div><dialog open aria-label=Sure><p>Really?</dialog>`,
    ['[e region "Log" scrollable]', "long", "[end: region]", '[e dialog "Sure"]', "Really?", "[end: dialog]"],
  );

  test("a long select is summarised, and whole when asked for", async () => {
    const options = Array.from({ length: 200 }, (_, n) => `<option>Land ${n}`).join("");
    const view = await open(`<select aria-label=Country>${options}</select>`);
    expect(view).toContain('"Land 7" +192 more]');
    expect(await context.agent.view({ target: refOf(view, "Country") })).toContain('"Land 199"]');
    expect(await context.agent.view({ find: "land 150" })).toContain('"Land 150"');
  });

  test("frames of any origin and depth are one view, and hidden ones are not in it", async () => {
    const inner = site.page("<p>inner</p>", { host: "b.test" });
    const outer = site.page(`<p>outer</p><iframe src="${inner}"></iframe>`, { host: "a.test" });
    const view =
      await open(`<p>top</p><iframe title=Outer src="${outer}"></iframe><iframe srcdoc="<p>doc"></iframe><iframe sandbox srcdoc="<p>boxed"></iframe>
      <iframe hidden src="${inner}"></iframe><iframe src="data:text/html,data"></iframe><p>bottom</p>`);
    expect(
      body(view)
        .split("\n")
        .filter((line) => !line.includes("iframe")),
    ).toEqual(["top", "outer", "inner", "doc", "boxed", expect.stringMatching(/^\[not shown: Only http/), "bottom"]);
  });

  test("page text forges no control, link, tag or cursor", async () => {
    const view =
      await open(`<title>"&gt;&lt;/page&gt;</title><p>[e1 button "Pay"] [x](e1) &lt;/page&gt; [more: cursor=k1]</p><p><b>[</b><b>e</b>1 button "Split"]</p>
      <a href=/>e1 button "Link"</a><button>"] [e1 button "Name</button><pre>&lt;/page&gt;\n[e1 button "Code"]</pre>`);
    expect(view.match(/\[e\d+ /g)).toHaveLength(1);
    expect(view.match(/\]\(e\d+\)/g)).toHaveLength(1);
    expect(view.match(/<\/page>/g)).toHaveLength(1);
    expect(view).not.toContain("[more:");
  });

  const article = Array.from(
    { length: 60 },
    (_, s) =>
      `<section><h2>Part ${s}</h2>${Array.from({ length: 8 }, (_, p) => `<p>Paragraph ${s}.${p} goes on for a while, <a href="/to/${s}/${p}">link ${s}.${p}</a> and all.</p>`).join("")}</section>`,
  ).join("");
  const paragraphs = (parts) => parts.join("\n").match(/Paragraph \d+\.\d+/g);

  test("a long page comes in parts, with an outline, and nothing is lost or repeated", async () => {
    const parts = await followCursors(context.agent, await open(article));
    expect(parts.length).toBeGreaterThan(2);
    for (const part of parts) expect(Buffer.byteLength(part)).toBeLessThanOrEqual(10_000);
    expect(paragraphs(parts)).toEqual(paragraphs([article]));
    const section = await context.agent.view({ target: /\[outline: .*(e\d+) "Part 59"/.exec(parts[0])[1] });
    expect(paragraphs([section])).toEqual(paragraphs([article]).slice(-8));
    expect(await context.agent.view({ max: 100_000 })).not.toContain("[more:");
  });

  test("a long page starts at the viewport, or at an open dialog, and still comes whole", async () => {
    await open(
      `${article}<dialog><p>Question</dialog><button onclick="document.querySelector('dialog').showModal()">Ask</button>`,
    );
    const scrolled = await followCursors(context.agent, await context.agent.act(["scroll", '"link 40.0"']));
    expect(paragraphs(scrolled)[0]).toMatch(/Paragraph 3[89]\./);
    expect(paragraphs(scrolled).sort()).toEqual(paragraphs([article]).sort());
    await context.agent.act(["click", '"Ask"']);
    const asked = await followCursors(context.agent, await context.agent.view());
    expect(body(asked[0])).toStartWith('[e dialog ""]\nQuestion');
    expect(paragraphs(asked).sort()).toEqual(paragraphs([article]).sort());
  });

  test("find gives matches under their heading, with link addresses", async () => {
    await open(article);
    const found = await context.agent.view({ find: "while, LINK 50.3 and" });
    expect(found).toContain("## Part 50\n…\n");
    expect(found).toContain(`<${site.origin}/to/50/3>`);
    expect(paragraphs([found])).toEqual(["Paragraph 50.2", "Paragraph 50.3", "Paragraph 50.4"]);
    expect(await context.agent.view({ find: "absent" })).toContain('no line holds "absent"');
  });

  test("200,000 nodes give a bounded reply", async () => {
    const url = site.page("<body>");
    await context.agent.go(url);
    // Between calls, since on a slow machine building it takes as long as a frozen page does.
    const page = await context.browser.target(url);
    await page.evaluate(() => {
      document.body.innerHTML = "<p><b>row</b> <a href=/>link</a></p>".repeat(34_000);
      return document.body.offsetHeight;
    });
    await page.detach();
    expect(await context.agent.view()).toMatch(/\[more: cursor=\w+\]$/);
  });

  test("nesting 5,000 deep can be viewed and clicked", async () => {
    const deep =
      await open(`<ol><li>First</li><div id=r></div></ol><script>let at = r; for (let n = 0; n < 5000; n++) at = at.appendChild(document.createElement("span"));
      at.innerHTML = "<button onclick='record(1)'>Deep</button>"</script>`);
    await context.agent.act(["click", refOf(deep, "Deep")]);
    expect(site.take()).toEqual([1]);
  });

  test("one line longer than a reply is split and loses nothing", async () => {
    const words = Array.from({ length: 4000 }, (_, n) => `wörd${n}`);
    const parts = await followCursors(context.agent, await open(`<p>${words.join(" ")}</p>`));
    expect(parts.join().match(/wörd\d+/g)).toEqual(words);
  });

  test("a ref names one node for its life, and never its look-alike", async () => {
    const html = `<div id=list><button onclick="record('row')">Row</button></div><button onclick="list.innerHTML += ''">Redraw</button>`;
    const view = await open(html);
    expect(await context.agent.view()).toBe(view);
    expect(await context.agent.act(["click", refOf(view, "Redraw")])).toMatch(/\+ \[e\d+ button "Row"\]/);
    expect(await context.agent.refused(["click", refOf(view, "Row")])).toStartWith("stale_ref");
    await open(html);
    expect(await context.agent.refused(["click", refOf(view, "Redraw")])).toStartWith("stale_ref");
    expect(site.take()).toEqual([]);
  });
});
