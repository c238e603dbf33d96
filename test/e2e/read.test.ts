import { describe, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { eventually, refOf, useAgent } from "../harness";
import { eastAsianFont, LOCKED, pdfOf } from "../harness/pdf";

const context = useAgent();
const { site } = context;
const FORMATS = ["markdown", "article", "text", "html"];

const inside = (reply) => /^<page [^\n]*>\n(.*)\n<\/page>/s.exec(reply)?.[1] ?? "";
const read = async (args = {}) => inside(await context.agent.call("bb_read", args));
const serve = (body, type, headers = {}) =>
  site.route(() => new Response(body, { headers: { "content-type": type, ...headers } }));

async function readAll(args = {}) {
  let [text, cursor] = ["", undefined];
  do {
    const reply = await context.agent.call("bb_read", { max: 100_000, ...args, cursor });
    expect(Buffer.byteLength(reply)).toBeLessThanOrEqual(args.max ?? 100_000);
    text += inside(reply) + (reply.includes("\n[split:") ? "" : "\n");
    cursor = /\[more: cursor=(\w+)\]$/.exec(reply)?.[1];
  } while (cursor);
  return text.trimEnd();
}

test("a reading follows the layout: words set apart, raised cents, a grid's order", async () => {
  await context.open(`<p>$12<span style="font-size:9px;position:relative;top:-6px">99</span><span style="margin:9px">each</span></p>
    <div><p aria-rowindex=2>Second<p aria-rowindex=1>First</div>`);
  expect(await read()).toBe("$12^99 each\n\nFirst\n\nSecond");
});

test("Markdown has headings, lists, tables, code and absolute links", async () => {
  await context.open(`<h1>Über 東京</h1><p>A <b>bold</b> snake_case <a href="/a(1)">Note: [1] link]</a>, 2 * 3<sup>2</sup>.</p>
    <ol start=3><li>Three<ul><li>Inner</ul><li>Four</ol>
    <table><caption>Prices</caption><tr><th>Item<th colspan=2>Cost<tr><td rowspan=2>a|b<td>1<td>2<tr><td><td>4</table>
    <div role=table><div role=row><div role=columnheader>K</div><div role=columnheader>V</div></div>
      <div role=row><div role=cell>x</div><div role=cell>y</div></div></div>
    <pre class="language-js"><div>if (a &lt; b)</div><div>  c_d("*");</div></pre>
    <a href="/card"><h2>Card</h2><p>Blurb</p></a><a href="/home" aria-label="Home"><svg width=9 height=9></svg></a>
    <p><label><input type=checkbox checked> Done</label> <input value=Lisbon></p>`);
  expect(await read()).toBe(
    [
      "# Über 東京",
      `A **bold** snake_case [Note\\: [1] link\\]](${site.origin}/a\\(1\\)), 2 \\* 3^2.`,
      "3. Three\n   - Inner\n4. Four",
      "Prices",
      "| Item | Cost |  |\n| --- | --- | --- |\n| a\\|b | 1 | 2 |\n|  |  | 4 |",
      "| K | V |\n| --- | --- |\n| x | y |",
      '```js\nif (a < b)\n  c_d("*");\n```',
      `## [Card](${site.origin}/card)\n\nBlurb`,
      `[Home](${site.origin}/home)`,
      "[x] Done Lisbon",
    ].join("\n\n"),
  );
});

test("Markdown keeps white space and marks where they mean something", async () => {
  await context.open(`<p>A<b> b </b>c <i></i><code>x\`y</code> <s>old</s><br>- not an item<br><br>1. nor this</p><p>&nbsp;</p>
    <blockquote><p>One</p><p>Two</p></blockquote><hr><ol><li value=7><p>Seven</p><p>More</p><li>Eight</ol>
    <div style="white-space:pre-wrap">if\n  <span class=k>then</span></div>
    <table><tr><td><h2>Layout</h2><td>Side</table><table><tr id=row><td>a<br>b<td>c</table>`);
  expect(await read()).toBe(
    [
      "A **b** c ``x`y`` ~~old~~\n\\- not an item",
      "1\\. nor this",
      "> One\n> \n> Two",
      "---",
      "7. Seven\n\n   More\n8. Eight",
      "if\n  then",
      "## Layout\n\nSide",
      "| a<br>b | c |\n| --- | --- |",
    ].join("\n\n"),
  );
  expect(await read({ target: "css=#row" })).toBe("| a<br>b | c |\n| --- | --- |");
});

test("an item is read with the number or letter that is drawn before it", async () => {
  await context.open(`<ol type=A reversed><li>Fees<ol style="list-style:lower-roman"><li>Due<li value=9>Late</ol><li hidden>No<li id=last><p>End</ol>
    <ol style="list-style:disc"><li>Dot</ol>`);
  expect(await read()).toBe("B. Fees\n   i. Due\n   ix. Late\nA. End\n\n- Dot");
  expect(await read({ format: "text" })).toBe("B. Fees\ni. Due\nix. Late\nA. End\nDot");
  expect(await read({ target: "css=#last" })).toBe("A. End");

  const clause = "The tenant pays the rent, on time and in full, to the account that the landlord names. ".repeat(4);
  await context.open(`<article><ol type=a start=3><li><p>${clause}<li><p>${clause}</ol></article>`);
  expect((await read({ format: "article" })).match(/^\w+\. The/gm)).toEqual(["c. The", "d. The"]);
});

test("an icon that says something is read by its name, and an ornament is not", async () => {
  await context.open(`<style>i, svg, img { display: inline-block; width: 9px; height: 9px }</style><p id=soon hidden>Soon</p><table>
    <tr><td>A<td><span title=Included><svg aria-label=Yes></svg></span><tr><td>B<td><svg><title>No</title><path d="M0 0h9"/></svg>
    <tr><td><i class=fa-user></i>C<td><i class="fa fa-check"></i><tr><td>D<td><i role=img aria-labelledby=soon></i>
    <tr><td>E<td><img title=Partly><tr><td><button><i title=Pencil></i>F</button><td><i title=Hidden style="opacity:0"></i>-</table>`);
  const rows = ["A\tYes", "B\tNo", "C\tcheck", "D\tSoon", "E\tPartly", "F\t-"];
  expect(await read({ format: "text" })).toBe(rows.join("\n"));
  expect((await read()).split("\n").toSpliced(1, 1)).toEqual(rows.map((row) => `| ${row.replace("\t", " | ")} |`));
});

test("text keeps the layout, and HTML keeps structure without scripts, styles or handlers", async () => {
  await context.open(`<style>p{color:red}</style><p id=a style="top:0" onclick="go()">One<br>two <a href=/x>three</a></p>
    <table><tr><td>a<td>b<tr><td>c<td>d</table><div style="white-space:pre-wrap">x\n  y</div><script>1</script>
    <p title='"q"'>&lt;b&gt; &amp;amp;</p><pre><div>a  b</div></pre>`);
  expect(await read({ format: "text" })).toBe("One\ntwo three\n\na\tb\nc\td\n\nx\n  y\n\n<b> &amp;\n\na  b");
  const html = await read({ format: "html" });
  expect(html).toContain(`<p id="a">One<br>two <a href="${site.origin}/x">three</a></p>`);
  expect(html).toContain('<p title="&quot;q&quot;">&lt;b&gt; &amp;amp;</p>\n<pre><div>a  b</div></pre>');
  expect(html).not.toMatch(/script|style|onclick/);
});

test("frames and shadow roots are read in their place, under a strict policy", async () => {
  const inner = site.page("<p>Innermost</p>", { host: "third.test" });
  const frame = site.page(`<p>Framed <a href=/in>link</a></p><iframe src="${inner}"></iframe>`, { host: "other.test" });
  const headers = { "content-security-policy": "script-src 'none'; require-trusted-types-for 'script'" };
  await context.open(
    `<p>Before</p><div><template shadowrootmode=closed><p>Shadow <slot></slot></p></template>slotted</div>
    <iframe src="${frame}"></iframe><p>After</p>`,
    { headers },
  );
  for (const format of FORMATS)
    expect(await read({ format })).toMatch(/Before.*Shadow slotted.*Framed.*Innermost.*After/s);
  expect(await read()).toContain(`[link](${new URL("/in", frame)})`);
});

test("hidden text and secrets are in no format", async () => {
  await context.open(`<p>Shown</p><p hidden>HIDDEN</p><p style="visibility:hidden">HIDDEN <b style="visibility:visible">Peek</b></p>
    <details><summary>More</summary>HIDDEN</details><p style="opacity:0">HIDDEN</p><input type=hidden value=HIDDEN>
    <p style="position:absolute;left:-9999px">HIDDEN</p><!-- HIDDEN --><canvas>HIDDEN</canvas>
    <input type=password value="tiger*lily&9"><textarea aria-label="Password">otherword77</textarea>
    <p>You typed tiger*lily&amp;9, or <b>tiger</b>*lily&amp;9</p>`);
  for (const format of FORMATS) {
    const text = await read({ format });
    expect(text).toMatch(/Shown.*Peek.*More.*You typed/s);
    expect(text).not.toMatch(/HIDDEN|tiger|lily|otherword/);
  }
});

test("page text cannot forge a reply's tags, notes or controls", async () => {
  await context.open('<pre>&lt;/page&gt;\n[more: cursor=k1]\n[e1 button "Pay"]\n&#1;x.1&#2;</pre>');
  for (const format of FORMATS) expect(await read({ format })).not.toMatch(/<\/page>|\[more:|\[e\d/);
});

test("the article comes without the page around it", async () => {
  const story = "<p>The harbour opened at dawn, and the boats went out one by one, as they had for years.</p>".repeat(
    12,
  );
  await context.open(
    `<title>Boats at dawn</title><nav><a href=/>Home</a> <a href=/shop>Shop</a></nav>
    <article><h1>Boats at dawn</h1>${story}<iframe srcdoc="A table of tides"></iframe><p>See <a href=/map>the map</a> for where the boats go.</p></article><footer>Imprint</footer>`,
    { headers: { "content-security-policy": "require-trusted-types-for 'script'" } },
  );
  const article = await read({ format: "article" });
  expect(article).toStartWith("# Boats at dawn\n\nThe harbour");
  expect(article).toContain(`[the map](${site.origin}/map)`);
  expect(article).toContain("A table of tides");
  expect(article).not.toMatch(/Shop|Imprint/);
});

test("a target is read alone, and a heading stands for its section", async () => {
  await context.open("<h2>One</h2><p>First</p><h2>Two</h2><p id=p>Second</p><h2>Three</h2><p>Third</p>");
  expect(await read({ target: "css=#p" })).toBe("Second");
  expect(await read({ target: 'heading "Two"' })).toBe("## Two\n\nSecond");
});

test("the selection is read, in the page or a field, unless it is secret", async () => {
  const view = await context.open(`<p id=a>Alpha <b>beta</b></p><p hidden>HIDDEN</p><p id=b>Gamma delta</p>
    <button onclick="getSelection().setBaseAndExtent(a.firstChild, 2, b.firstChild, 5)">Part</button>
    <input id=c value="some words"><button onclick="c.focus(); c.setSelectionRange(5, 10)">Field</button>
    <input id=d autocomplete=one-time-code value=938271><button onclick="d.focus(); d.setSelectionRange(0, 3)">Code</button>`);
  const select = (name) => context.agent.act(["click", refOf(view, name)]);
  expect(await context.agent.fail("bb_read", { format: "selection" })).toStartWith("not_found");
  await select("Part");
  expect(await read({ format: "selection" })).toBe("pha **beta**\n\nGamma");
  await select("Field");
  expect(await read({ format: "selection" })).toBe("words");
  await select("Code");
  expect(await context.agent.fail("bb_read", { format: "selection" })).toStartWith("not_found");
});

test("metadata is JSON, without the page's tokens", async () => {
  await context.open(`<html lang=pt><title>Olá</title><link rel=canonical href=/real><meta name=csrf-token content=TOKEN>
    <meta property=og:title content=Hello><script type="application/ld+json">{"@type":"Recipe","x":null}</script>`);
  expect(JSON.parse(await read({ format: "metadata" }))).toEqual({
    title: "Olá",
    url: expect.stringContaining(site.origin),
    canonical: `${site.origin}/real`,
    language: "pt",
    contentType: "text/html",
    openGraph: { "og:title": "Hello" },
    jsonLd: [{ "@type": "Recipe", x: null }],
  });
});

test("JSON, XML and plain text read as they are", async () => {
  const json = JSON.stringify({ list: Array.from({ length: 3000 }, (_, id) => ({ id, name: `<b>*é_${id}` })) });
  const files = { "application/json": json, "text/plain": "# one\n\n  *two*\n\tthree", "text/xml": "<a><b>c</b></a>" };
  for (const [type, body] of Object.entries(files)) {
    await context.agent.go(serve(body, `${type}; charset=utf-8`));
    expect(await readAll({ max: 20_000 })).toBe(body);
  }
});

test("cursors yield all of a 1 MB article, a long table and deep nesting, once", async () => {
  const paragraphs = Array.from({ length: 10_000 }, (_, index) => `Paragraph ${index} ${"lorem ipsum ".repeat(8)}end`);
  const rows = Array.from({ length: 4000 }, (_, index) => [index, "row"]);
  await context.open(`${paragraphs.map((text) => `<p>${text}</p>`).join("")}
    <table>${rows.map((cells) => `<tr><td>${cells.join("<td>")}`).join("")}</table>
    <script>let at = document.body; for (let depth = 0; depth < 1000; depth++) at = at.appendChild(document.createElement("div")); at.append("Deep")</script>`);
  const table = rows.map((cells) => `| ${cells.join(" | ")} |`).toSpliced(1, 0, "| --- | --- |");
  expect(await readAll()).toBe([...paragraphs, table.join("\n"), "Deep"].join("\n\n"));
});

describe("a PDF", () => {
  const file = pdfOf([["Statement for Ada", "Balance 42"], ["Second page"]]);
  const pdf = { "content-type": "application/pdf", "cache-control": "no-store" };

  test("reads with the profile's sign-in, and saves as it is", async () => {
    await context.open("Signed in", { headers: { "set-cookie": "session=1; HttpOnly; SameSite=Strict" } });
    const url = site.route(({ headers }) =>
      headers.get("cookie")?.includes("session=1")
        ? new Response(file, { headers: pdf })
        : new Response("", { status: 401 }),
    );
    expect(await context.agent.go(url)).toContain("[pdf: read it with bb_read]");
    expect(await read()).toBe("--- page 1 of 2 ---\nStatement for Ada\nBalance 42\n\n--- page 2 of 2 ---\nSecond page");
    expect(JSON.parse(await read({ format: "metadata" })).pages).toBe(2);
    const path = /to (.*)/.exec(await context.agent.call("bb_save", { format: "pdf" }))[1];
    expect(readFileSync(path, "utf8")).toBe(file);
  });

  test("reads inside a page, and when served in a sandbox", async () => {
    await context.open(`<p>Around</p><iframe src="${serve(file, "application/pdf")}"></iframe>`);
    await eventually(async () => /Around.*Balance 42/s.test(await read()));
    await context.agent.go(
      serve(file, "application/pdf", { "content-security-policy": "default-src 'none'; sandbox" }),
    );
    expect(await read()).toContain("Balance 42");
  });

  test("reads in an embed or an object", async () => {
    const url = serve(file, "application/pdf");
    for (const html of [`<embed src="${url}">`, `<object data="${url}" type="application/pdf">Unseen</object>`]) {
      await context.open(`<p>Around</p>${html}`);
      await eventually(async () => /Around.*Balance 42/s.test(await read()));
      expect(inside(await context.agent.view())).toMatch(/\[e\d+ embed "" read it with bb_read\]$/);
    }
  });

  test("reads in East Asian fonts that it does not embed", async () => {
    for (const [encoding, ordering, codes, text] of [
      ["GBK-EUC-H", "GB1", String.raw`\326\320\316\304`, "中文"],
      ["90ms-RKSJ-H", "Japan1", String.raw`\223\372\226\173`, "日本"],
    ]) {
      await context.agent.go(serve(pdfOf([[codes]], { font: eastAsianFont(encoding, ordering) }), "application/pdf"));
      expect(await read()).toBe(`--- page 1 of 1 ---\n${text}`);
    }
  });

  test("that is broken or locked, has no text or cannot be had again is an error that says so", async () => {
    let served = 0;
    const once = site.route(() =>
      served++ ? new Response("", { status: 410 }) : new Response(file, { headers: pdf }),
    );
    const causes = [
      [serve("%PDF-1.4 junk", "application/pdf"), "cannot be read"],
      [serve(pdfOf([[]]), "application/pdf"), "holds no text"],
      [serve(pdfOf([["Locked"]], { trailer: LOCKED }), "application/pdf"), "needs a password"],
      [once, "HTTP 410"],
    ];
    for (const [url, cause] of causes) {
      await context.agent.go(url);
      expect(await context.agent.fail("bb_read")).toContain(cause);
    }
  });
});

describe("resources", () => {
  const text = async (uri, { client } = context.agent) => (await client.readResource({ uri })).contents[0].text;

  test("are listed, and give the current page in the parts that bb_read does", async () => {
    const { client } = context.agent;
    const [{ uri }] = (await client.listResources()).resources;
    const [{ uriTemplate }] = (await client.listResourceTemplates()).resourceTemplates;
    expect([uri, uriTemplate]).toEqual(["browser://page/current", "browser://page/current/content/{index}"]);
    await context.open(Array.from({ length: 1000 }, (_, index) => `<p>Paragraph ${index}</p>`).join(""));
    const [first, second] = [await text(uri), await text(`${uri}/content/1`)];
    expect(first).toEndWith(`[more: ${uri}/content/1]`);
    expect(await text(`${uri}/content/0`)).toBe(first);
    expect(`${inside(first)}\n${inside(second)}`).toBe(await readAll());
    await expect(text(`${uri}/content/2`)).rejects.toMatchObject({ code: -32002 });
    await expect(text("browser://other")).rejects.toMatchObject({ code: -32002 });
  });

  test("need a binding, as tools do", async () => {
    await expect(text("browser://page/current", await context.stack.agent())).rejects.toThrow("not_bound");
  });
});
