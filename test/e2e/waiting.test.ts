import { expect, test } from "bun:test";
import { eventually, inBothModes } from "../harness";

const SHOW = `const show = (text) => out.textContent = text, get = (ms, text) => fetch("/slow?ms=" + ms + "&text=" + text).then((r) => r.text());`;
/** Stops a timer in a way that the hook does not see. If it were waited for, it would be told as pending. */
const freeze = (timer) => `clearTimeout(new Number(${timer}))`;
const stuck = (ms, set = "setTimeout") => freeze(`${set}(() => {}, ${ms})`);

inBothModes("waiting", (context) => {
  const { open, site } = context;
  const page = (onclick, setup = "") =>
    open(
      `<button id=go>Go</button><p id=out>Before</p><script type=module>${SHOW}${setup}; go.onclick = async () => { ${onclick} }</script>`,
    );
  const click = () => context.agent.act(["click", '"Go"']);
  const arrives = (name, onclick, setup) =>
    test(`the reply holds a result that comes after ${name}`, async () => {
      await page(onclick, setup);
      expect(await click()).toBe("<changes>\n- Before\n+ After\n</changes>");
    });
  const module = site.route(() =>
    Bun.sleep(200).then(
      () => new Response('export default "After"', { headers: { "content-type": "text/javascript" } }),
    ),
  );
  const stream = site.route(() =>
    Bun.sleep(50).then(() => new Response("data: After\n\n", { headers: { "content-type": "text/event-stream" } })),
  );
  const socket = site
    .route(
      (request, server) =>
        void server.upgrade(request, { data: { reply: (socket) => setTimeout(() => socket.send("After"), 50) } }),
    )
    .replace("http", "ws");

  arrives("a fetch", "show(await get(300, 'After'))");
  arrives(
    "a chain of fetches and timers",
    "show('…'); await get(50); await new Promise((r) => setTimeout(r, 200)); show(await get(500, 'After'))",
  );
  arrives(
    "an XMLHttpRequest",
    "const x = new XMLHttpRequest(); x.open('GET', '/slow?ms=200&text=After'); x.onload = () => setTimeout(show, 50, x.responseText); x.send()",
  );
  arrives("a timer of a second", "setTimeout(show, 1000, 'After')");
  arrives("a timer that the page took hold of at load", "later(show, 200, 'After')", "const later = setTimeout");
  arrives("animation frames", "requestAnimationFrame(() => requestAnimationFrame(() => show('After')))");
  arrives("an animation", "await go.animate({ opacity: [0.5, 1] }, 300).finished; show('After')");
  arrives(
    "a transition",
    "go.ontransitionend = () => show('After'); go.style.cssText = 'transition: margin .3s; margin-left: 99px'",
  );
  arrives(
    "a script's transition of the button itself",
    "go.ontransitionend = () => show('After'); go.style.cssText = 'transition: transform .3s; transform: scale(1.1)'",
  );
  arrives("a lock", "navigator.locks.request('a', () => show('After'))");
  arrives("a module loaded on demand", `show((await import("${module}")).default)`);
  arrives(
    "a message channel",
    "const { port1, port2 } = new MessageChannel(); port1.onmessage = async () => show(await get(100, 'After')); port2.postMessage(0)",
  );
  test("the reply holds a result that comes after a WebSocket's answer", async () => {
    await page(
      "ws.send('hi')",
      `const ws = new WebSocket("${socket}"); ws.onopen = () => record("open"); ws.onmessage = (e) => show(e.data)`,
    );
    await eventually(() => site.recorded.includes("open"));
    expect(await click()).toBe("<changes>\n- Before\n+ After\n</changes>");
  });
  arrives(
    "a new WebSocket's answer",
    `const ws = new WebSocket("${socket}"); ws.onopen = () => ws.send("hi"); ws.onmessage = (e) => show(e.data)`,
  );
  arrives("a new event stream's first message", `new EventSource("${stream}").onmessage = (e) => show(e.data)`);
  const job = site
    .route((request, server) => {
      const reply = (socket) => {
        socket.send("Started");
        setTimeout(() => socket.send("After"), 800);
      };
      server.upgrade(request, { data: { reply } });
    })
    .replace("http", "ws");
  const spin = `out.innerHTML = "<p class=spinner>Working</p>"; out.firstChild.animate({ opacity: [0.5, 1] }, { duration: 300, iterations: Infinity })`;
  const runJob = (onStarted) =>
    `const ws = new WebSocket("${job}"); ws.onopen = () => ws.send("run"); ws.onmessage = ({ data }) => { if (data === "After") show(data); else { ${onStarted} } }`;
  arrives("a socket's later message, while a spinner turns", runJob(spin));
  test("a blank page is waited for until its socket brings the content", async () => {
    expect(await open(`<p id=out></p><script>${SHOW} ${runJob("")}</script>`)).toContain("After");
  });
  arrives("a socket's later message, while the page says that it is busy", runJob("show('processing | 0.1s')"));
  const busy = `const ws = new WebSocket("${job}"); ws.onopen = () => ws.send("run");
    ws.onmessage = ({ data }) => { out.ariaBusy = data !== "After"; if (data === "After") show(data) }`;
  arrives("a socket's later message, while a part of the page is marked as busy", busy);
  test("a word that may be an order's state does not make a click wait for a socket", async () => {
    await page(
      `const ws = new WebSocket("${socket}"); ws.onopen = () => ws.send("hi"); ws.onmessage = () => show("Processing")`,
    );
    expect(await click()).toBe("<changes>\n- Before\n+ Processing\n</changes>");
  });
  test("a page that has only its header is waited for until its socket has brought each piece", async () => {
    const piece = (text) => `document.body.appendChild(document.createElement("p")).append("${text}")`;
    const script = `const ws = new WebSocket("${job}"); ws.onopen = () => ws.send("run");
      ws.onmessage = ({ data }) => { if (data === "After") { ${piece("First")}; setTimeout(() => ${piece("Last")}, 80) } }`;
    expect(await open(`<header><button>Menu</button></header><script>${script}</script>`)).toContain("Last");
  });
  test("a spinner that turned before the click does not make it wait for a socket", async () => {
    const echo = `const ws = new WebSocket("${socket}"); ws.onopen = () => record("open"); ws.onmessage = () => setTimeout(show, 2000, "Late")`;
    await page("ws.send('hi')", `${spin}; ${echo}`);
    await eventually(() => site.recorded.includes("open"));
    expect(await click()).toStartWith("nothing changed");
  });
  const picture = (ms) =>
    site.route(() =>
      Bun.sleep(ms).then(
        () =>
          new Response('<svg xmlns="http://www.w3.org/2000/svg"/>', { headers: { "content-type": "image/svg+xml" } }),
      ),
    );
  arrives(
    "an image's load handler",
    `const i = new Image(); i.src = "${picture(800)}"; i.onload = () => show("After")`,
  );
  arrives(
    "a listener of an image that is loaded ahead",
    `const i = new Image(); i.addEventListener("load", () => show("After")); i.src = "${picture(200)}"`,
  );
  test("an image that no script waits on is not waited for", async () => {
    const held = site.route(() => new Promise(() => {}));
    await page(`new Image().src = "${held}"; const i = new Image(); i.addEventListener("load", () => {}); i.src = "${held}";
      document.body.append(i); show("After")`);
    expect(await click()).toBe("<changes>\n- Before\n+ After\n</changes>");
  });
  arrives("a posted task", "scheduler.postTask(() => show('After'), { delay: 100 })");
  test("a page that shows a placeholder is waited for", async () => {
    const load = `setTimeout(async () => out.outerHTML = await get(50, "After"), 400)`;
    const view = await open(
      `<h1>Shop</h1><p id=out class=Skeleton style="height:9px"></p><script>${SHOW}${load}</script>`,
    );
    expect(view).toContain("After");
  });
  test("a new page is waited for while it loads its own code, or any while it is blank", async () => {
    const code = () =>
      Bun.sleep(300).then(
        () =>
          new Response(`document.body.append("After")`, {
            headers: { "content-type": "text/javascript", "access-control-allow-origin": "*" },
          }),
      );
    const importing = (host) => `<body><script>import("${site.route(code, { host })}")</script>`;
    expect(await open(`${importing()}Shell`)).toContain("After");
    expect(await open(importing("cdn.test"))).toContain("After");
  });
  // Like compiling, this wait is one that the hook cannot see.
  const LATE = 'await new Promise((done) => AbortSignal.timeout(50).onabort = done); export default "After"';
  const lateModule = site.route(() => new Response(LATE, { headers: { "content-type": "text/javascript" } }));
  arrives("a module that runs a while after it has come", `show('…'); show((await import("${lateModule}")).default)`);

  test("a fill may lead to a page whose trackers are still loading", async () => {
    const tracker = site.route(() => new Promise(() => {}), { host: "tracker.test" });
    const next = site.page(`<script async src="${tracker}"></script>Sorted`);
    await open(
      `<form action="${next}"><select aria-label=Order onchange="form.submit()"><option>Name<option>Price</select></form>`,
    );
    expect(await context.agent.act(["fill", '"Order"', "Price"])).toContain("Sorted");
  });

  const code = (type, text, host) =>
    site.route(() => Bun.sleep(150).then(() => new Response(text, { headers: { "content-type": type } })), { host });
  const inBlankFrame = (tag, properties) =>
    `document.body.appendChild(document.createElement("iframe")).contentDocument.head
      .append(Object.assign(document.createElement("${tag}"), ${properties}))`;
  const styleFrame = (href) =>
    inBlankFrame("link", `{ rel: "stylesheet", href: "${href}", onload: () => show("After") }`);
  test("a blank frame's stylesheet is waited for, if the page or its styles come from the same place", async () => {
    for (const host of [undefined, "cdn.test"]) {
      await open(`<link rel=stylesheet href="${code("text/css", "", "cdn.test")}"><button id=go>Go</button><p id=out></p>
        <script>${SHOW} go.onclick = () => ${styleFrame(code("text/css", "", host))}</script>`);
      expect(await click()).toContain("+ After");
    }
  });
  test("a script that another site's frame loads for a click in it is waited for", async () => {
    const src = code("text/javascript", "document.body.append('After')", "cdn.test");
    const load = `document.head.append(Object.assign(document.createElement('script'), { src: '${src}' }))`;
    await open(`<iframe src="${site.page(`<button onclick="${load}">Go</button>`, { host: "a.test" })}"></iframe>`);
    expect(await click()).toContain("After");
  });
  test("a blank page is waited for while a script that has just arrived may be starting", async () => {
    // Like the compiling of a module, this delay is none that the hook can see.
    const start = `window.delay = AbortSignal.timeout(120); delay.onabort = () => document.body.append("After")`;
    expect(await open(`<body><script src="${code("text/javascript", start)}"></script>`)).toContain("After");
  });
  test("an advert's script is not waited for", async () => {
    const late = () => Bun.sleep(2500).then(() => new Response("parent.out.append('Advert')"));
    await page(`${inBlankFrame("script", `{ src: "${site.route(late, { host: "ads.test" })}" }`)}; show("After")`);
    expect(await click()).toContain("+ After\n");
  });
  test("a page that refreshes into another within a second gives that one", async () => {
    expect(await open(`<meta http-equiv=Refresh content="1; url=${site.page("Arrived")}">Moved`)).toContain("Arrived");
  });
  arrives(
    "a dialog's close event",
    "d.close()",
    "const d = document.body.appendChild(document.createElement('dialog')); d.show(); d.onclose = () => show('After'); d.style.display = 'none'",
  );
  arrives(
    "an observer of layout",
    "go.style.width = '300px'",
    "new ResizeObserver(() => go.offsetWidth === 300 && get(50, 'After').then(show)).observe(go)",
  );
  const strip = `const strip = document.body.appendChild(document.createElement("div"));
    strip.style.cssText = "height: 50px; overflow: hidden"; strip.innerHTML = "<p style='height: 900px'>";
    strip.addEventListener("scroll", () => strip.scrollTop === 200 && show("After"), true)`;
  arrives("a scroll that a capturing listener hears", "go.className = 'busy'; strip.scrollTop = 200", strip);
  arrives("a smooth scroll", "strip.scrollBy({ top: 200, behavior: 'smooth' })", strip);
  test("a link that glides to a part of the page brings what loads there", async () => {
    await open(`<html style="scroll-behavior: smooth"><a href=#out>Go</a><p id=out style="margin-top: 1500px">Before</p>
      <script>${SHOW} new IntersectionObserver(([seen]) => seen.isIntersecting && get(20, "After").then(show)).observe(out)</script>`);
    expect(await click()).toContain("+ After");
  });
  arrives("a message to the window", "go.className = 'busy'; postMessage('After')", "onmessage = (e) => show(e.data)");
  arrives(
    "a file being read",
    "go.className = 'busy'; const r = new FileReader(); r.onload = () => show(r.result); r.readAsText(new Blob(['After']))",
  );
  arrives("a fetch that goes on repeating", "for (;;) show(await get(20, 'After'))");
  arrives("a database read", "indexedDB.open('d' + Math.random()).onsuccess = () => show('After')");
  arrives(
    "a fetch, on a page that is always busy",
    "show(await get(300, 'After'))",
    "(function tick() { requestAnimationFrame(tick) })(); (async () => { for (;;) await get(20) })()",
  );

  test("a field's floating label, a button's lift and a switch's knob are not waited for", async () => {
    await open(`<style>* { transition: transform 1.2s, max-width 1.2s } p { position: relative }
        p label { position: absolute; left: 0; max-width: 90px; pointer-events: none }
        :focus + label, button:hover, :checked + i { transform: translateY(-9px); max-width: 99px }
        i { display: inline-block; width: 20px; height: 20px }</style>
      <p><input id=a><label for=a>First</label><p><input id=b><label for=b>Last</label></p>
      <label><input type=checkbox style="opacity: 0; position: absolute"><i></i>Dark</label> <button onclick="record(getAnimations().length > 0)">Go</button>`);
    // The page holds each of them still, so one that was waited for would be told as pending.
    await context.agent.call("bb_eval", {
      code: "for (const type of ['focusin', 'pointerover', 'input']) addEventListener(type, () => document.getAnimations().forEach((one) => one.playbackRate = 1e-6))",
    });
    for (const step of [
      ["fill", '"First"', "a"],
      ["fill", '"Last"', "b"],
      ["fill", '"Dark"', "true"],
      ["click", '"Go"'],
    ])
      expect(await context.agent.act(step)).not.toContain("pending");
    expect(site.take()).toEqual([true]);
  });

  const RIPPLE = `go.style.cursor = "pointer"; go.onmousedown = () => {
    const ink = go.appendChild(document.createElement("span"));
    ink.style.cssText = "position: absolute; width: 9px; height: 9px; border-radius: 50%";
    window.spread = ink.animate({ scale: [0, 4] }, 600);
  }`;
  const stillRipple = (release) =>
    `${RIPPLE}; go.addEventListener("mousedown", () => spread.playbackRate = 1e-6); go.onmouseup = () => ${release}`;
  const DIALOG = `const box = document.body.appendChild(document.createElement("div"));
    box.innerHTML = "<button>Close</button>"; box.firstChild.focus(); let ticks = 0`;

  test("a ripple and its timer are not waited for once the page has answered", async () => {
    await page("show('After')", stillRipple(stuck(1200)));
    expect(await click()).toBe("<changes>\n- Before\n+ After\n</changes>");
  });

  test("a dialog's watch on the focus is not waited for", async () => {
    await page(`${DIALOG}; const id = setInterval(() => ++ticks === 2 && ${freeze("id")}, 50)`);
    expect(await click()).toMatch(/^<changes>\n\+ \[e\d+ button "Close"\]\n<\/changes>$/);
  });

  arrives("a ripple, where nothing else has changed", "await spread.finished; show('After')", RIPPLE);
  arrives("the click's own timer, beside a ripple", "show('…'); setTimeout(show, 1200, 'After')", RIPPLE);
  arrives("an interval's silent ticks", "show('…'); let n = 0; setInterval(() => ++n === 5 && show('After'), 50)");

  test("an interval that counts in a new dialog is waited for", async () => {
    await page(`${DIALOG}; const id = setInterval(() => show(++ticks) === 9 && clearInterval(id), 50)`);
    expect(await click()).toContain("+ 9\n");
  });

  const INK = `go.style.cursor = "pointer"; const ink = document.createElement("span");
    ink.style.cssText = "position: absolute; width: 9px; height: 9px; border-radius: 50%"`;
  const spread = (iterations) =>
    `go.append(ink); ink.animate({ scale: [0, 4] }, { duration: 1200, iterations: ${iterations} })`;
  const ENDS = "for (const type of ['transitionend', 'animationend']) out.addEventListener(type, () => {})";
  // It is not waited for itself, and so can last.
  const BLINK = `document.body.insertAdjacentHTML("beforeend",
    "<style>@keyframes blink { 50% { opacity: 0 } }</style><i style='animation: blink 1.2s'></i>");
    document.getAnimations().forEach((one) => one.playbackRate = 1e-6)`;
  const upkeep = {
    "the timer of a callback that only draws a ripple": [`setTimeout(() => { ${spread(1)}; ${stuck(1100)} })`, INK],
    "a slow timer that any press in the page sets": [
      "",
      `document.addEventListener("mousedown", () => ${stuck(1000)}, true)`,
    ],
    "a blink that the action starts anew": [
      `clearInterval(blink); ${stuck(1000, "setInterval")}`,
      "const blink = setInterval(() => {}, 1000)",
    ],
    "the deadline for an animation": [`${ENDS}; ${stuck(1000)}; ${BLINK}`],
    "a late deadline for an animation": [`${ENDS}; ${stuck(5000)}`],
    "a late timer that follows the selection": [
      "getSelection().selectAllChildren(go); await get(20)",
      `document.onselectionchange = () => ${stuck(5000)}`,
    ],
  };
  for (const [name, [onclick, setup]] of Object.entries(upkeep))
    test(`${name} is neither waited for nor told`, async () => {
      await page(`show("After"); ${onclick}`, setup);
      expect(await click()).toBe("<changes>\n- Before\n+ After\n</changes>");
    });

  test("a deadline is known again when its listeners are already there", async () => {
    await page(`if (out.textContent === "Before") ${ENDS}; ${stuck(1200)}; ${BLINK}; out.append("!")`);
    await click();
    expect(await click()).toBe("<changes>\n- Before!\n+ Before!!\n</changes>");
  });

  test("a popup's watch on its place is not waited for", async () => {
    await page(`${DIALOG}; (function look() { stall(80); ++ticks < 36 ? requestAnimationFrame(look) : get(60000) })()`);
    expect(await click()).not.toContain("pending");
  });

  test("a timer that is cleared by a number kept as text is not waited for", async () => {
    await page("go.dataset.timer = setTimeout(show, 900); clearTimeout(go.dataset.timer); show('After')");
    expect(await click()).toBe("<changes>\n- Before\n+ After\n</changes>");
  });

  arrives(
    "an animation that a slow handler starts",
    "stall(1500); show('…'); out.animate({ width: ['9px', '90px'] }, 200).onfinish = () => show('After')",
  );

  test("a timer that is too slow to wait for is told", async () => {
    await page(`show("Sent"); ${stuck(3000)}`);
    expect(await click()).toEndWith("[still pending: a timer of 3 s]");
  });

  arrives("a deadline, where nothing moves", `${ENDS}; setTimeout(show, 80, "After")`);
  arrives(
    "a deadline, where only the button moves under the pointer",
    `${ENDS}; setTimeout(show, 80, "After")`,
    `document.head.innerHTML += "<style>#go { transition: transform .9s } #go:hover { transform: translateY(-1px) }</style>"`,
  );
  arrives(
    "a poll that is started anew",
    `clearInterval(poll); const again = setInterval(() => clearInterval(again) ?? show("After"), 110)`,
    "const poll = setInterval(() => {}, 110)",
  );
  arrives(
    "a timer beside a listener for one animation's end",
    `out.addEventListener("animationend", () => {}); setTimeout(show, 150, "After"); ${BLINK}`,
  );
  arrives(
    "the timer of a callback that draws a spinner",
    `show("…"); setTimeout(() => { ${spread("Infinity")}; setTimeout(show, 100, "After") })`,
    INK,
  );
  arrives(
    "a quick timer that any press in the page sets",
    "show('…')",
    `addEventListener("mousedown", () => setTimeout(show, 100, "After"), true)`,
  );
  arrives(
    "silent frames outside a popup",
    "show('…'); for (let n = 0; n < 12; n++) await new Promise(requestAnimationFrame); show('After')",
  );

  // An animation that is held still would be told as pending, if it were waited for.
  const HOLD = "record(document.getAnimations().map((one) => one.playbackRate = 1e-6).length)";
  const TABS = (
    inner,
    onclick,
  ) => `<style>i { position: absolute; left: 9px; top: 20px; width: 9px; height: 2px }</style>
    <div role=tablist><button role=tab onclick="ariaSelected = true; ${onclick}">Go</button>${inner}</div><p id=out></p>`;
  const ornaments = {
    "the line under a tab": TABS("<i id=line></i>", `line.animate({ left: ['9px', '50px'] }, 900); ${HOLD}`),
    "a switch's knob that a script moves": `<button role=switch aria-label=Go style="width: 50px; height: 20px"
      onclick="ariaChecked = true; knob.style.left = '9px'; ${HOLD}"><i id=knob style="position: relative; left: 0; transition: left .9s"></i></button>`,
    "an icon that follows the pointer": `<style>i { display: inline-block; width: 0; transition: width 1.2s } :hover + i { width: 20px }</style>
      <button style="margin-top: 200px" onclick="ariaPressed = true; ${HOLD}">Go</button><i></i>`,
    "a ripple drawn by a gradient": `<style>i::after { content: ""; background: radial-gradient(red, white) }</style>
      <button style="cursor: pointer" onclick="ariaPressed = true; ink.animate({ scale: [0, 4] }, { duration: 900, pseudoElement: '::after' }); ${HOLD}">Go<i id=ink></i></button>`,
    "a line that an empty element draws under a select": `<style>p { position: relative; display: flex } i::after { content: ""; position: absolute; inset: auto 0 0; scale: 0 1; transition: scale .9s }
      :focus + i::after { scale: 1 }</style><p><button role=combobox aria-label=Go onclick="${HOLD}">Tea</button><i></i></p>`,
    "a caret's blink": `<style>@keyframes blink { 50% { opacity: 0 } }</style>
      <button onclick="caret.style.animation = 'blink .9s'; ${HOLD}">Go</button><i id=caret></i>`,
    "a transition that goes nowhere": `<button style="transform: scale(1); transition: transform .9s" onclick="style.transform = 'none'; ${HOLD}">Go</button>`,
  };
  for (const [name, html] of Object.entries(ornaments))
    test(`${name} is not waited for`, async () => {
      await open(html);
      expect(await click()).not.toContain("pending");
      await eventually(() => site.recorded.length);
      expect(site.take()).toEqual([1]);
    });

  const thenShow = (element, frames) => `${element}.animate(${frames}, 150).onfinish = () => out.append('After')`;
  const results = {
    "a bar that runs below the tabs": TABS("<i id=bar style='top: 99px'></i>", thenShow("bar", "{ scale: [0, 1] }")),
    "a button that grows in a tab": TABS("<i id=shut role=button></i>", thenShow("shut", "{ scale: [0, 1] }")),
    "a tick that plays before its item goes": `<button role=checkbox aria-label=Go style="height: 20px"
      onclick="ariaChecked = true; ${thenShow("tick", "{ scale: [0, 1] }")}"><i id=tick></i></button><p id=out></p>`,
    "a menu that the pointer opens": `<style>p { height: 0; overflow: hidden; transition: height .1s .2s } :hover + p { height: 20px }</style>
      <button style="margin-top: 250px" onclick="ariaExpanded = true">Go</button><p>After</p>`,
    "a row of icons that the pointer opens": `<style>p { visibility: hidden; transition: visibility 0s .3s } :hover + p { visibility: visible }</style>
      <button style="margin-top: 300px" onclick="ariaExpanded = true">Go</button><p><button aria-label=After></button></p>`,
    "a full turn": `<button style="transition: transform .15s" ontransitionend="this.after('After')" onclick="style.transform = 'rotate(1turn)'">Go</button>`,
  };
  for (const [name, html] of Object.entries(results))
    test(`${name} is waited for`, async () => {
      await open(html);
      expect(await click()).toContain("After");
    });

  test("the timer that a ripple's timer sets is not waited for", async () => {
    await page("show('…'); setTimeout(show, 200, 'After')", stillRipple(`setTimeout(() => ${stuck(1050)}, 150)`));
    expect(await click()).toBe("<changes>\n- Before\n+ After\n</changes>");
  });
  arrives(
    "a timer that the press sets by way of a short one, beside a ripple",
    "show('…')",
    `${RIPPLE}; go.onpointerdown = () => setTimeout(() => setTimeout(show, 300, "After")); go.addEventListener("click", () => get(50))`,
  );

  test("a card's lift under the pointer is not waited for, and a drawer that a checkbox slides in is", async () => {
    await open(`<style>div { transition: scale 1.2s } div:hover { scale: 1.02 }
        nav { position: fixed; top: 200px; left: 0; width: 99px; translate: -100px; transition: translate .1s .1s } :checked + nav { translate: 0 }</style>
      <input type=checkbox aria-label=Menu><nav>Drawer</nav>
      <div onpointerover="this.getAnimations().forEach((one) => one.playbackRate = 1e-6)"><h1>Tea</h1><button onclick="record(parentNode.getAnimations().length)">Go</button></div>`);
    expect(await context.agent.act(["fill", '"Menu"', "true"])).toContain("+ Drawer");
    expect(await click()).toBe("nothing changed");
    expect(site.take()).toEqual([1]);
  });

  test("a message that slides in below a field is in the reply of the fill", async () => {
    await open(`<style>div { height: 0; overflow: hidden; transition: height .2s .1s } :invalid + div { height: 18px }</style>
      <input type=email aria-label=Mail><div>That is no address</div>`);
    expect(await context.agent.act(["fill", '"Mail"', "ada"])).toContain("+ That is no address");
  });

  test("an icon that appears in a field, and a bar that runs under it, are no dressing", async () => {
    await open(`<style>i, b { position: absolute; left: 50px; width: 16px; height: 16px } i { scale: 0; transition: scale .1s .1s; cursor: pointer }
        :focus + i { scale: 1 }</style><p><input aria-label=Name><i title=Clear></i>
      <p><input aria-label=City oninput="bar.animate({ width: ['9px', '90px'] }, 200).onfinish = () => bar.after('Found')"><b id=bar></b>`);
    expect(await context.agent.act(["fill", '"Name"', "a"])).toContain('clickable "Clear"');
    expect(await context.agent.act(["fill", '"City"', "a"])).toContain("Found");
  });

  test("an animation that runs out while the page is busy still has its end heard", async () => {
    await open(`<button id=go>Go</button><p id=bar></p><script>let clicks = 0;
      go.onclick = () => {
        bar.textContent = "Working";
        const animation = bar.animate({ width: ["9px", "90px"] }, 60);
        animation.onfinish = () => bar.textContent = "Done " + ++clicks;
        animation.ready.then(() => setTimeout(stall, 0, 70));
      }</script>`);
    for (const count of [1, 2, 3, 4]) expect(await context.agent.act(["click", '"Go"'])).toContain(`Done ${count}`);
  });

  test("the step after a fill waits for what the field's message sets off", async () => {
    await open(`<input aria-label=Name oninput="postMessage(value)"><button onclick="record(window.kept)">Go</button>
      <script>onmessage = ({ data }) => setTimeout(() => window.kept = data, 60)</script>`);
    const names = ["a", "b", "c", "d"];
    await context.agent.act(
      ...names.flatMap((name) => [
        ["fill", '"Name"', name],
        ["click", '"Go"'],
      ]),
    );
    expect(site.take()).toEqual(names);
  });

  test("a fill that swaps the next field, once that has faded, is waited for", async () => {
    await open(`<input aria-label=Country oninput="region.style.opacity = 0">
      <p id=region style="transition: opacity .2s" ontransitionend="this.outerHTML = '<input aria-label=Region oninput=record(value)>'"><input aria-label=Region></p>`);
    await context.agent.act(["fill", '"Country"', "Spain"], ["fill", '"Region"', "Galicia"]);
    expect(site.take()).toEqual(["Galicia"]);
  });

  test("a debounced search is in the reply of the fill", async () => {
    await open(
      `<input aria-label=Search><p id=out></p><script>${SHOW} let t; oninput = (e) => { clearTimeout(t); t = setTimeout(async () => show(await get(100, "Found-" + e.target.value)), 300) }</script>`,
    );
    expect(await context.agent.act(["type", '"Search"', "cat"])).toContain("+ Found-cat");
  });

  test("the reply holds what a frame's late message sets off in its parent", async () => {
    const frame = site.page(`<button onclick="setTimeout(() => parent.postMessage('After', '*'), 200)">In</button>`, {
      host: "a.test",
    });
    await open(
      `<p id=out></p><iframe src="${frame}"></iframe><script>${SHOW} onmessage = async (e) => show(await get(200, e.data))</script>`,
    );
    expect(await context.agent.act(["click", '"In"'])).toContain("+ After");
  });

  test("a route change is in the reply, with its address", async () => {
    await page("history.pushState(0, '', '/next'); show(await get(100, 'After'))");
    expect(await click()).toMatch(/url.*\/next"[\s\S]*After|After[\s\S]*url.*\/next"/);
    expect(await context.agent.go("back")).not.toContain("/next");
  });

  // Had the click waited for any of this, it would have run into the cap and said so.
  test("what was already going on is not waited for", async () => {
    const stream = site.route(
      () =>
        new Response(new ReadableStream({ pull: (out) => Bun.sleep(30).then(() => out.enqueue("data: x\n\n")) }), {
          headers: { "content-type": "text/event-stream" },
        }),
    );
    await page(
      "show('After')",
      `setTimeout(() => {
        setInterval(() => get(150), 50); (function tick() { setTimeout(tick, 30) })(); (function frame() { requestAnimationFrame(frame) })(); get(60000);
        (async () => { for (;;) { await get(100); await new Promise((r) => setTimeout(r, 20)) } })();
        new EventSource("${stream}").onmessage = () => get(200);
        fetch("${stream}").then(async ({ body }) => { for (const reader = body.getReader(); ; ) await reader.read() });
        out.animate({ opacity: [0.9, 1] }, { duration: 300, iterations: Infinity }); go.textContent = "Go";
      }, 100); go.textContent = "Soon"`,
    );
    await context.agent.act(["wait", 'button "Go"']);
    expect(await click()).toBe("<changes>\n- Before\n+ After\n</changes>");
  });

  test("past the cap the reply says what is pending, and a late result is told next", async () => {
    const release = Promise.withResolvers();
    const held = site.route(() => release.promise, { path: "/held" });
    await page(`show(await (await fetch("${held}?token=abc")).text())`);
    expect(await click()).toBe(`nothing changed\n[still pending: a request to "${held}"]`);
    release.resolve(new Response("Late"));
    expect(await context.agent.act(["wait", null, "Late"])).toContain("+ Late");
  });

  test("a message that comes and goes during the wait is still told", async () => {
    await page("show('Copied'); setTimeout(show, 1200, 'Before')");
    expect(await click()).toMatch(/Copied/);
  });

  test("wait steps: text to come and go, a target, a quiet network", async () => {
    await page(
      "setTimeout(show, 1500, 'After'); setTimeout(async () => out.innerHTML = await get(200, '<a href=/>Next</a>'), 1700)",
    );
    expect(
      await context.agent.act(
        ["click", '"Go"'],
        ["wait", null, "!Before"],
        ["wait", 'link "Next"'],
        ["wait", "css=#out", "next"],
        ["wait", null, "idle"],
      ),
    ).toContain("[Next]");
  });

  test("hidden matches of a selector have not appeared", async () => {
    await page(
      "setTimeout(() => document.querySelector('.note').hidden = false, 1400)",
      "out.innerHTML = '<b class=note hidden>One</b><b class=note hidden>Two</b>'",
    );
    expect(await context.agent.act(["click", '"Go"'], ["wait", "css=.note"])).toContain("+ One");
  });

  test("a navigation's reply waits for the page to fetch and draw its content", async () => {
    expect(
      await open(
        `<p id=out>Loading…</p><script>${SHOW} setTimeout(async () => show(await get(200, "Content")), 200)</script>`,
      ),
    ).toContain("Content");
  });

  test("one call crosses pages, through a slow server and a scripted redirect", async () => {
    const last = site.page("<h1>Done</h1>", { host: "a.test" });
    const hop = site.page(`<script>location.replace("${last}")</script>`);
    const slow = site.route(() => Bun.sleep(3200).then(() => Response.redirect(hop)));
    const form = site.page(`<form action="${slow}"><input name=q aria-label=Query></form>`);
    await open(`<a href="${form}">Next</a>`);
    expect(await context.agent.act(["click", '"Next"'], ["fill", '"Query"', "x"], ["press", null, "Enter"])).toMatch(
      /^<page .*a\.test.*\n# Done/,
    );
  });

  test("instrumenting leaves the page's own behaviour as it was", async () => {
    await page(`
      const native = [setTimeout, fetch, requestAnimationFrame, addEventListener, open].every((f) => /\\[native code\\]/.test(f));
      record([native, setTimeout.name, fetch.length, Object.keys(window).filter((key) => /^(bb|_)/.test(key))]);
      clearTimeout(setTimeout(record, 0, "cleared")); setTimeout(function (a, b) { "use strict"; record([a, b, this === window]) }, 1, 1, 2);
      onunhandledrejection = (e) => { e.preventDefault(); record(e.reason.name) }; setTimeout(() => { fetch("/x", { signal: AbortSignal.abort() }); setTimeout(() => {}, 100) }, 50)`);
    await click();
    expect(site.take()).toEqual([[true, "setTimeout", 1, []], [1, 2, true], "AbortError"]);
  });
});
