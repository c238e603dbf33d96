import { expect, test } from "bun:test";
import { inBothModes, refOf } from "../harness";

const GO = `<button id=go onclick="record(event.isTrusted)">Go</button>`;
const COVER = "position:fixed;inset:0;background:#0008";

inBothModes("pointing", (context) => {
  const { open, site } = context;
  const clicks = (name, html, target = 'button "Go"') =>
    test(name, async () => {
      await open(html);
      await context.agent.act(["click", target]);
      expect(site.take()).toEqual([true]);
    });
  const refuses = (name, html, error, target = 'button "Go"') =>
    test(name, async () => {
      await open(`${html}<script>addEventListener("mousedown", () => record("pressed"))</script>`);
      expect(await context.agent.refused(["click", target])).toMatch(error);
      expect(site.take()).toEqual([]);
    });

  refuses(
    "under a cover that a busy page puts up as the pointer comes",
    `${GO}<div id=cover hidden style="${COVER}"></div><script>go.onpointerover = () => { stall(2500); cover.hidden = false }</script>`,
    /^covered/,
  );

  clicks(
    "an area of an image map",
    `<img usemap=#m width=200 height=100 src="data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg'/>"><map name=m>
    <area coords="0,0,120,100" href=# alt=Stay onclick="record('wrong')"><area shape=circle coords="160,50,20" href=# alt=Go onclick="record(event.isTrusted)"></map>`,
    'link "Go"',
  );
  clicks(
    "a part of a drawing, by its title",
    `<svg><g onclick="record(event.isTrusted)"><title>March</title><rect x=100 width=30 height=60 /></g></svg>`,
    '"March"',
  );
  clicks(
    "a row, beside the plain part in its middle that has a listener of its own",
    `<div id=row style="width:300px;text-align:center" onclick="record(event.target === this)">Bill <span style="padding:0 30px" onclick="0">x</span> 1234</div>`,
    "css=#row",
  );
  clicks(
    "by a name with the space that only its layout has",
    `<div onclick="record(event.isTrusted)">Inbox<b style="margin-left:9px">3</b></div>`,
    'clickable "Inbox 3"',
  );
  clicks(
    "a hidden checkbox, beside the part of its label that opens something",
    `<label style="display:block;width:300px;text-align:center"><input type=checkbox aria-label=Go hidden onchange="record(true)">I accept <span onclick="return false">the long terms</span> as given</label>`,
    'checkbox "Go"',
  );
  clicks(
    "a tab, on the part that has its words and its listener",
    `<div role=tab style="width:300px;text-align:center"><span onclick="record(event.isTrusted)">Messages</span> 3</div>`,
    'tab "Messages 3"',
  );
  clicks("in the page that an object holds", `<object data="${site.page(GO)}" width=200 height=100></object>`);
  clicks(
    "by a name typed without its typography",
    `<button onclick="record(event.isTrusted)">Don’t save – café…</button>`,
    `"Don't save - cafe\u0301..."`,
  );
  test("a link to another application is reported, and not followed", async () => {
    await open(`<a href="mailto:ada@example.com">Write</a>`);
    expect(await context.agent.act(["click", '"Write"'])).toContain('[blocked: "mailto:ada@example.com" would start');
  });
  test("scrolling at a number field moves the page, whatever listens to the wheel", async () => {
    await open(`<div id=root style="height:100vh"><input type=number aria-label=Amount oninput="record(value)"><p style="height:3000px"></div>
      <script>root.addEventListener("wheel", () => {})</script>`);
    expect(await context.agent.act(["fill", '"Amount"', "5"], ["scroll", '"Amount"', "120"])).toContain("120 of");
    expect(site.take()).toEqual(["5"]);
  });
  test("what scrolls by script gets the wheel, and the page stays", async () => {
    await open(`<div id=map style="height:200px">Map</div><p style="height:3000px"></p>
      <script>map.addEventListener("wheel", (event) => { event.preventDefault(); record([event.deltaY, event.isTrusted, scrollY]) })</script>`);
    await context.agent.act(["scroll", '"Map"', "120"]);
    expect(site.take()).toEqual([[120, true, 0]]);
  });
  clicks(
    "below the fold, with smooth scrolling",
    `<style>html{scroll-behavior:smooth}</style><div style="height:4000px"></div>${GO}`,
  );
  clicks(
    "in nested scrollers",
    `<div style="height:2000px"></div><div style="height:200px;overflow:auto"><div style="height:900px"></div><div style="width:200px;overflow:auto"><div style="margin-left:900px">${GO}</div></div></div>`,
  );
  clicks(
    "under a sticky header",
    `<div style="position:fixed;top:0;width:100%;height:65%;background:red"></div><div style="height:1500px"></div>${GO}<div style="height:1500px"></div><script>scrollTo(0,1490)</script>`,
  );
  clicks(
    "half covered",
    `<div style="position:relative;width:200px"><button style="width:200px" onclick="record(true)">Go</button><div style="position:absolute;inset:0 30px 0 0" onclick="record('cover')"></div></div>`,
  );
  clicks(
    "a link that wraps over two lines",
    `<p style="width:200px">some words to begin with <a href=# onclick="record(true)">Go on</a> and on`,
    'link "Go on"',
  );
  clicks(
    "a card with a button in its middle",
    `<div style="cursor:pointer;width:300px;height:200px;display:grid;place-items:center" onclick="record(true)" id=card><button onclick="event.stopPropagation();record('inner')">Delete</button><i style="position:absolute;top:9px">Card</i></div>`,
    "css=#card",
  );
  clicks(
    "disabled for a moment",
    `${GO}<script>go.disabled = true; setTimeout(() => go.disabled = false, 500)</script>`,
  );
  clicks(
    "covered for a moment",
    `${GO}<div id=c style="${COVER}"></div><script>setTimeout(() => c.remove(), 500)</script>`,
  );
  clicks(
    "appearing late, beside a partial match",
    `<button onclick="record('wrong')">Go away</button><script>setTimeout(() => document.body.insertAdjacentHTML("beforeend", \`${GO}\`), 500)</script>`,
  );
  clicks(
    "sliding in by CSS",
    `<button style="animation:in .7s linear" onclick="record(!this.getAnimations().length)">Go</button><style>@keyframes in{from{translate:600px}}</style>`,
  );
  clicks(
    "moved by a script",
    `<button id=go style="position:absolute" onclick="record(x >= 400)">Go</button><script>var x = 0; const start = Date.now(), t = setInterval(() => { go.style.left = (x = (Date.now() - start) / 1.5) + "px"; x >= 400 && clearInterval(t) }, 30)</script>`,
  );
  clicks(
    "pulsing for ever",
    `<button style="animation:p 1s infinite" onclick="record(true)">Go</button><style>@keyframes p{50%{scale:1.2}}</style>`,
  );
  clicks(
    "pushed down by the press itself",
    `<input autofocus onblur="e.style.height='80px'"><div id=e></div>${GO}<script>document.querySelector("input").focus()</script>`,
  );
  clicks(
    "a slotted label in a closed shadow root",
    `<x-b>Go</x-b><script>const r = document.querySelector("x-b").attachShadow({mode:"closed"}); r.innerHTML = "<button><slot></slot></button>"; r.firstChild.onclick = () => record(true)</script>`,
  );
  clicks("by text, the button and not the heading", `<h1>Go</h1>${GO}`, '"Go"');
  clicks("by text that spans elements", `<div onclick="record(true)"><b>G</b>o on</div>`, '"Go on"');
  clicks(
    "by text, with a listener on the document",
    `<ul><li>Stay<li id=go>Go</ul><script>document.onclick = (e) => record(e.target === go)</script>`,
    '"Go"',
  );
  clicks(
    "by text, in the modal dialog and not behind it",
    `<button>Go</button><dialog id=d>${GO}</dialog><script>d.showModal()</script>`,
    '"Go"',
  );
  clicks(
    "in a form whose fields are named like its properties",
    `<form onsubmit="return false">${"id children localName nodeType parentNode firstChild nextSibling childNodes style title".replace(/\w+/g, "<input name=$& class=field>")}${GO}</form>`,
    '"Go"',
  );
  clicks(
    "by pixels",
    `<canvas width=300 height=300 style="position:absolute;left:0;top:0" onclick="record(event.offsetX === 120 && event.offsetY === 45)"></canvas>`,
    "120,45",
  );
  clicks(
    "inside an SVG",
    `<svg width=200 height=99><circle role=button aria-label=Go cx=50 cy=50 r=30 onclick="record(true)"/></svg>`,
  );

  refuses(
    "an overlay is named",
    `${GO}<div aria-label="Chat with us" style="${COVER}"><p>Hi</div>`,
    /^covered: .*covered by \[e\d+ div "Chat with us"\]/,
  );
  refuses(
    "a modal dialog is named",
    `${GO}<dialog id=d>Cookies?</dialog><script>d.showModal()</script>`,
    /^covered: .*dialog "Cookies\?"/,
  );
  refuses("disabled", `<fieldset disabled>${GO}</fieldset>`, /^not_actionable: .*is disabled/);
  refuses("hidden", `<div hidden>${GO}</div>`, /^not_actionable: .*not visible/, "css=#go");
  refuses(
    "several matches are listed in context",
    `<p>Ada <button>Go</button><p>Bo <button>Go</button>`,
    /^ambiguous: .*2 elements.*\n\[e\d+ button "Go"\] in "Ada Go"\n\[e\d+ button "Go"\] in "Bo Go"/,
  );
  refuses(
    "no match suggests what is close",
    "<button>Go home</button>",
    /^not_found: .*Close to it: \[e\d+ button "Go home"\]/,
  );

  test("a cover that appears as the pointer arrives gets no click", async () => {
    await open(
      `<button onpointerover="c.hidden = false" onclick="record('button')">Go</button><div id=c hidden style="${COVER}" onclick="record('cover')">Offer</div>`,
    );
    const { text, isError } = await context.agent.try("bb_act", { steps: [{ do: "click", target: '"Go"' }] });
    expect(site.take()).toEqual(isError ? [] : ["button"]);
    expect(text).toMatch(isError ? /^covered/ : /Offer/);
  });

  test("double click, right click, hover and modifiers", async () => {
    await open(
      `<style>#m{display:none} #h:hover #m{display:block}</style><p ondblclick="record('double')" oncontextmenu="record('right')" onclick="event.shiftKey && record('shift')">Item</p><div id=h>Menu<a id=m href=# onclick="record('entry')">Entry</a></div>`,
    );
    await context.agent.act(["double_click", '"Item"'], ["right_click", '"Item"'], ["click", '"Item"', "Shift"]);
    expect(await context.agent.act(["hover", '"Menu"'])).toContain("[Entry]");
    await context.agent.act(["click", '"Entry"']);
    expect(site.take()).toEqual(["double", "right", "shift", "entry"]);
  });

  test("clicks land in nested cross-origin frames with borders, padding and transforms", async () => {
    const inner = site.page(
      `<div style="height:700px"></div><button style="width:14px;height:14px;padding:0" aria-label=Go onclick="record('inner')"></button><input aria-label=Deep oninput="record(value)">`,
      { host: "b.test" },
    );
    const same = site.page(
      `<div style="height:90px"></div><button style="width:14px;height:14px;padding:0" aria-label=Near onclick="record('same')"></button>`,
      { host: "a.test" },
    );
    const outer = site.page(
      `<div style="height:600px"></div><iframe style="border:17px solid;padding:23px" src="${inner}"></iframe><iframe style="border:9px solid;padding:31px;transform:rotate(8deg) scale(.8)" src="${same}"></iframe>`,
      { host: "a.test" },
    );
    const view = await open(
      `<div style="height:2500px"></div><iframe width=900 height=400 style="border:11px solid;padding:19px;transform:scale(.7)" src="${outer}"></iframe><div style="height:2500px"></div>`,
    );
    await context.agent.act(
      ["click", refOf(view, "Go")],
      ["scroll", null, "top"],
      ["click", 'button "Near"'],
      ["scroll", null, "bottom"],
      ["fill", '"Deep"', "x"],
      ["press", null, "y"],
    );
    expect(site.take()).toEqual(["inner", "same", "x", "xy"]);
  });

  test("an overlay in the parent covers a frame's button", async () => {
    await open(`<iframe src="${site.page(GO, { host: "a.test" })}"></iframe><div style="${COVER}">Consent</div>`);
    expect(await context.agent.refused(["click", '"Go"'])).toMatch(/^covered: .*Consent/);
    expect(site.take()).toEqual([]);
  });

  test("HTML5 drag and drop", async () => {
    await open(`<div draggable=true ondragstart="event.dataTransfer.setData('text/plain','card')" ondragend="record('end')">Card</div><div style="height:2000px"></div>
      <div style="height:80px" ondragover="event.preventDefault()" ondrop="record(event.dataTransfer.getData('text/plain'))">Done</div>`);
    await context.agent.act(["drag", '"Card"', '"Done"']);
    expect(site.take()).toEqual(["card", "end"]);
  });

  test("a drag that must be held before it moves", async () => {
    await open(`<p onpointerdown="hold = setTimeout(() => held = true, 120)">Card</p><p onpointerup="record(held)">Done</p>
      <script>var hold, held = false; onpointermove = () => clearTimeout(hold)</script>`);
    await context.agent.act(["drag", '"Card"', '"Done"']);
    expect(site.take()).toEqual([true]);
  });

  test("a pointer-driven drag moves and lets go, and a refused one never presses", async () => {
    await open(`<p id=a>Knob</p><p id=b style="margin-top:200px">Slot</p><script>let moves = 0;
      a.onpointerdown = () => record("down"); onpointermove = (e) => moves += e.buttons; onpointerup = (e) => record([e.target.id, moves > 2])</script>`);
    await context.agent.act(["drag", '"Knob"', '"Slot"']);
    expect(await context.agent.refused(["drag", '"Knob"', '"Nowhere"'])).toStartWith("not_found");
    expect(site.take()).toEqual(["down", ["b", true]]);
  });

  test("scrolling moves the right area, and what it loads is in the reply", async () => {
    await open(`<div id=s style="height:200px;overflow:auto"><p>First</p><div style="height:2000px"></div><p id=end>Last</p></div><script>
      new IntersectionObserver(([e]) => e.isIntersecting && fetch("/slow?ms=50&text=Loaded").then(r => r.text()).then(t => s.append(t))).observe(end)</script>`);
    expect(await context.agent.act(["scroll", '"First"', "300"])).toContain("[scrolled: 300 of");
    expect(await context.agent.act(["scroll", null, "bottom"])).toContain("+ Loaded");
  });

  test("scrolling reaches the window past the body's overflow, and the page inside a frame", async () => {
    const tall = `<div style="height:5000px"></div><script>onscroll = () => record(scrollY)</script>`;
    await open(`<style>html,body{height:100%} body{overflow-x:hidden}</style>${tall}`);
    await context.agent.act(["scroll", null, "100"]);
    await open(
      `<body style="margin:0"><iframe style="display:block;border:0;width:100%;height:100vh" src="${site.page(tall, { host: "a.test" })}"></iframe>`,
    );
    await context.agent.act(["scroll", null, "200"]);
    expect(site.take()).toEqual([100, 200]);
  });

  test("a press that pushes its own element away is not repeated", async () => {
    await open(
      `<button style="display:block" onmousedown="record('row'); this.insertAdjacentHTML('beforebegin', '<h1>Row</h1>')">Add</button>`,
    );
    expect(await context.agent.refused(["click", '"Add"'])).toStartWith("interrupted");
    expect(site.take()).toEqual(["row"]);
  });

  test("a tab that the press selects and shifts has had its click", async () => {
    await open(
      `<div role=tab onpointerdown="record('tab'); ariaSelected = true; insertAdjacentHTML('beforebegin', '<h1>Panel</h1>')">Two</div>`,
    );
    expect(await context.agent.act(["click", '"Two"'])).toContain('tab "Two" selected');
    expect(site.take()).toEqual(["tab"]);
  });

  test("a press that redraws its own element is no click", async () => {
    await open(`<input aria-label=Name>
      <button onmousedown="record('press'); this.replaceWith(this.cloneNode(true))" onclick="record('click')">Go</button>`);
    expect(await context.agent.refused(["fill", '"Name"', "a"], ["click", '"Go"'])).toStartWith("interrupted");
    expect(site.take()).toEqual(["press"]);
  });

  test("a batch stops at its first failure, says which, and shows what was done", async () => {
    await open(`<button onclick="record(1); this.after('one')">One</button><button onclick="record(3)">Three</button>`);
    const reply = await context.agent.refused(["click", '"One"'], ["click", "e999999"], ["click", '"Three"']);
    expect(reply).toMatch(/^stale_ref: Step 2 of 3 \(click; step 1 was done\)[\s\S]*\+ .*one/);
    expect(await context.agent.refused(["click", '"Three"'], ["press", null, "NoSuchKey"])).toStartWith(
      "invalid_arguments: steps.1.value",
    );
    expect(site.take()).toEqual([1]);
  });

  test("strict CSP with Trusted Types, and replaced built-ins, change nothing", async () => {
    const script = site.route(
      () =>
        new Response(
          `const get = fetch.bind(window), later = setTimeout.bind(window), out = document.querySelector("p");
      document.querySelector("div").addEventListener("click", () => later(async () => { out.textContent = await (await get("/slow?ms=50&text=Arrived")).text() }, 50));
      const broken = () => { throw new Error("replaced") };
      for (const owner of [Array.prototype, Map.prototype, Set.prototype, WeakMap.prototype, WeakSet.prototype, JSON, Reflect, Function.prototype, Document.prototype, Element.prototype, EventTarget.prototype])
        for (const name of ["push", "map", "get", "set", "add", "has", "stringify", "parse", "apply", "call", "querySelectorAll", "getBoundingClientRect", "dispatchEvent", "addEventListener"]) if (name in owner) owner[name] = broken;
      window.Promise = window.CustomEvent = window.getComputedStyle = window.setTimeout = broken;`,
          { headers: { "content-type": "text/javascript" } },
        ),
    );
    const headers = {
      "content-security-policy": "default-src 'self'; require-trusted-types-for 'script'; trusted-types 'none'",
    };
    const view = await open(`<div>Load</div><p></p><input aria-label=Name><script src="${script}"></script>`, {
      headers,
    });
    const reply = await context.agent.act(["fill", '"Name"', "Ada"], ["click", refOf(view, "Load")]);
    expect(reply).toContain("+ Arrived");
    expect(reply).toContain('="Ada"');
    expect(reply).not.toContain("error");
  });
});
