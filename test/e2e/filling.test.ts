import { expect, test } from "bun:test";
import { inBothModes } from "../harness";

inBothModes("filling", (context) => {
  const { open, site } = context;
  const act = (...steps) => context.agent.act(...steps);

  test("a field that listens for keys alone hears of a fill", async () => {
    await open(`<input aria-label=Find onkeyup="record([value, event.isTrusted])">`);
    await act(["fill", '"Find"', "tea"]);
    expect(site.take()).toEqual([["tea", true]]);
  });

  test("a field that unlocks or reformats itself on focus gets the value alone", async () => {
    await open(`<input aria-label=User readonly onfocus="removeAttribute('readonly')" oninput="record(value)">
      <input aria-label=Sum value="1,000" onfocus="setTimeout(() => value = '1000')" onbeforeinput="record(selectionEnd - selectionStart === value.length)">`);
    await act(["fill", '"User"', "ada"], ["fill", '"Sum"', "25"]);
    expect(site.take()).toEqual(["ada", true]);
  });

  test("a nameless field is filled by the caption before it, and by no other text", async () => {
    await open(`<table><tr><td>Name<td><input oninput="record(value)"><tr><td>Note<td>Town <input></table>`);
    await act(["fill", '"Name"', "Ada"]);
    expect(await context.agent.refused(["fill", '"Note"', "x"])).toStartWith("not_actionable");
    expect(site.take()).toEqual(["Ada"]);
  });

  test("a field is reached through its widget's own placeholder, and not through a cover", async () => {
    const over = (text, style) => `<span style="position:absolute;${style}">${text}</span>`;
    await open(`<div style="position:relative"><input aria-label=Zone oninput="record(value)">${over("Choose", "inset:0")}</div>
      <div style="position:relative"><input aria-label=Town>${over("Loading", "inset:0 0 -200px")}</div>
      <div style="position:relative;margin-top:300px"><input aria-label=Sum><b style="position:absolute;inset:0" onclick="record('cover')">Locked</b></div>`);
    await act(["fill", '"Zone"', "North"]);
    expect(await context.agent.refused(["fill", '"Town"', "Oslo"])).toStartWith("covered");
    expect(await context.agent.refused(["click", '"Sum"'])).toStartWith("covered");
    expect(site.take()).toEqual(["North"]);
  });

  test("a switch that keeps its state apart from its checkbox, and a group named by a label", async () => {
    await open(`<input type=checkbox role=switch aria-label=On aria-checked=false onclick="record(ariaChecked = ariaChecked !== 'true'); return false">
      <label id=kind>Kind</label><div role=radiogroup aria-labelledby=kind><label><input type=radio onclick="record('pear')">Pear</label></div>`);
    await act(["fill", '"On"', "true"], ["fill", '"On"', "true"], ["fill", '"Kind"', "Pear"]);
    expect(site.take()).toEqual([true, "pear"]);
  });

  test("a switch whose aria-checked is never kept up goes by its checkbox", async () => {
    await open(`<input type=checkbox role=switch aria-label=On aria-checked=false onchange="record(checked)">`);
    await act(["fill", '"On"', "true"], ["fill", '"On"', "false"]);
    expect(site.take()).toEqual([true, false]);
  });

  test("a label that several fields share fills none of them", async () => {
    await open(
      `<p id=amount>Amount</p>${'<p><b id=row>Tea</b><input aria-labelledby="row amount" oninput="record(value)">'.repeat(2)}`,
    );
    expect(await context.agent.refused(["fill", '"Amount"', "3"])).toStartWith("not_actionable");
    expect(site.take()).toEqual([]);
  });

  test("an editor that does not yet answer select-all is still replaced", async () => {
    await open(`<div contenteditable aria-label=Text onkeydown="return false" oninput="record(textContent)">Old</div>`);
    await act(["fill", '"Text"', "New"]);
    expect(site.take()).toEqual(["New"]);
  });

  test("a code editor with a hidden field is pasted into, and read back from what it draws", async () => {
    await open(`<div style="position:relative"><textarea aria-label=Code style="position:absolute;width:1px;height:1px;padding:0;border:0"
      onpaste="record(code.textContent = event.clipboardData.getData('text/plain')); value = '}'; return false">x</textarea><pre id=code>old</pre></div>`);
    expect(await act(["fill", '"Code"', "if (a) {\n  b()\n}"])).not.toContain("value differs");
    expect(site.take()).toEqual(["if (a) {\n  b()\n}"]);
  });

  test("an option is picked from plain rows beside a hidden list, and never from an echo of what was typed", async () => {
    await open(`<input role=combobox aria-label=Zone aria-controls=list><div style="position:absolute;cursor:pointer" onclick="record(event.target.textContent)">
      <div id=list role=listbox style="height:0;overflow:hidden"><div role=option>North</div></div><div>North</div><div>Search for <b>West</b></div></div>`);
    await act(["fill", '"Zone"', "North"], ["fill", '"Zone"', "West"]);
    expect(site.take()).toEqual(["North"]);
  });

  const TOGGLING = `<script>
    const toggle = (option) => { option.ariaSelected = option.ariaSelected !== "true"; record(option.textContent + " " + option.ariaSelected) };
    const options = (chosen) => ["Ham", "Egg", "Kale"].map((name) => \`<div role=option aria-selected=\${name === chosen}>\${name}</div>\`).join("");
  </script>`;

  test("a listbox is left with the options named, whichever it had", async () => {
    await open(
      `${TOGGLING}<div id=list role=listbox aria-label=Tops onclick="toggle(event.target)"></div><script>list.innerHTML = options("Ham")</script>`,
    );
    await act(["fill", '"Tops"', "Ham\nEgg"], ["fill", '"Tops"', "Egg\nKale"]);
    expect(site.take()).toEqual(["Egg true", "Kale true", "Ham false"]);
  });

  test("a listbox that keeps only one of several options says so", async () => {
    await open(
      `${TOGGLING}<div id=list role=listbox aria-label=Tops onclick="innerHTML = options(event.target.textContent)"></div><script>list.innerHTML = options()</script>`,
    );
    expect(await act(["fill", '"Tops"', "Ham\nEgg"])).toMatch(/value differs: .* holds "Egg"/);
  });

  test("a combobox takes several options, and keeps one that it already has", async () => {
    await open(`${TOGGLING}<div><span id=chips><b>Ham</b></span><input id=field role=combobox aria-label=Tops aria-controls=list oninput="window.list.hidden = !/^[HEK]/.test(value)"></div>
      <div id=list role=listbox hidden onclick="toggle(event.target); hidden = true; field.value = '';
        chips.innerHTML = [...querySelectorAll('[aria-selected=true]')].map((option) => '<b>' + option.textContent + '</b> ').join('')"></div>
      <script>list.innerHTML = options("Ham")</script>`);
    expect(await act(["fill", '"Tops"', "Ham\nKale"])).toContain("+ Ham Kale [");
    expect(site.take()).toEqual(["Ham false", "Ham true", "Kale true"]);
    expect(await context.agent.refused(["fill", '"Tops"', "Tofu\nEgg"])).toMatch(/^not_found.*no option "Tofu"/);
  });

  test("an option whose name was already typed is picked once", async () => {
    await open(`<input id=field role=combobox aria-label=Add aria-expanded=true value=Ham>
      <div role=listbox><p role=option onclick="record('added'); field.value = ''">Ham</div>`);
    await act(["fill", '"Add"', "Ham"]);
    expect(site.take()).toEqual(["added"]);
  });

  for (const [kind, input, box = ""] of [
    ["lets the pointer through", `inputmode=none style="pointer-events: none"`],
    ["lies under the rest, in an unseen box", "readonly", "position: absolute; z-index: -1; opacity: 0"],
    ["is kept off the page", `readonly style="position: absolute; left: -9999px"`],
  ])
    test(`a select whose input ${kind} is one control, and is opened only for another value`, async () => {
      const view =
        await open(`${TOGGLING}<div role=combobox style="height: 30px" onclick="list.hidden = false"><div style="${box}"><input role=combobox aria-label=Top aria-controls=list value=Ham ${input}></div></div>
        <div id=list role=listbox hidden onclick="toggle(event.target)"></div><script>list.innerHTML = options("Ham")</script>`);
      expect(view.match(/combobox/g)).toHaveLength(1);
      await act(["fill", '"Top"', "Ham"], ["fill", '"Top"', "Egg"]);
      expect(site.take()).toEqual(["Egg true"]);
    });

  test("components that keep their role to themselves, or their field under a label, are filled", async () => {
    const view =
      await open(`<label><x-own style="padding:9px"></x-own>Wifi</label><label><x-wrap></x-wrap>Dark</label><script>
      customElements.define("x-own", class extends HTMLElement {
        static formAssociated = true;
        internals = Object.assign(this.attachInternals(), { role: "switch", ariaChecked: "false" });
        connectedCallback() { this.onclick = (event) => { event.preventDefault(); record(this.internals.ariaChecked = "true") } }
      });
      customElements.define("x-wrap", class extends HTMLElement {
        static formAssociated = true;
        connectedCallback() { this.attachShadow({ mode: "open" }).innerHTML = "<input type=checkbox onchange=record(checked)>" }
      })</script>`);
    expect(view).toMatch(/switch "Wifi"\].*checkbox "Dark"/s);
    expect(await act(["fill", '"Wifi"', "true"], ["fill", '"Dark"', "true"])).toMatch(/Wifi" checked/);
    expect(site.take()).toEqual(["true", true]);
  });

  test("a number field keeps its value when given something else", async () => {
    await open(`<input type=number aria-label=Amount value=7 oninput="record(value)">`);
    for (const value of ["abc", "1,5"])
      expect(await context.agent.refused(["fill", '"Amount"', value])).toStartWith("invalid_arguments");
    await act(["fill", '"Amount"', "-1.5"]);
    expect(site.take()).toEqual(["-1.5"]);
  });

  test("text is replaced by trusted input, and can be cleared", async () => {
    await open(
      `<label>Name: <input value=old oninput="record([value, event.isTrusted])"></label><textarea aria-label=Notes oninput="record(value)">old\ntext</textarea><input type=email aria-label=Mail value=a@b.c oninput="record(value)">`,
    );
    await act(
      ["fill", 'textbox "Name"', "Zoë 👩‍💻"],
      ["fill", '"Notes"', "a\nb"],
      ["fill", '"Mail"', "x@y.z"],
      ["fill", '"name"', ""],
    );
    expect(site.take().filter((value) => !["a", "a\n"].includes(value) && value !== "a\nb")).toEqual([
      ["Zoë 👩‍💻", true],
      "x@y.z",
      ["", true],
    ]);
    expect(await context.agent.view()).toContain('"Notes" ="a\\nb"');
  });

  test("a shortened or reformatted value is reported, and a rejected one is a failure", async () => {
    await open(
      `<input aria-label=Short maxlength=3><input aria-label=Upper oninput="value = value.toUpperCase()"><input aria-label=Stuck value=x oninput="value = 'x'">`,
    );
    expect(await act(["fill", '"Short"', "abcdef"])).toMatch(/\[value differs: .* holds "abc"/);
    expect(await act(["fill", '"Upper"', "abc"])).toMatch(/\[value differs: .* holds "ABC"/);
    expect(await context.agent.refused(["fill", '"Stuck"', "y"])).toMatch(/^not_actionable: .*holds "x"/);
  });

  test("read-only fields and things that are no fields are refused", async () => {
    await open("<input aria-label=Fixed readonly><button>Press</button><input type=date aria-label=Day>");
    expect(await context.agent.refused(["fill", '"Fixed"', "x"])).toMatch(/^not_actionable: .*read-only/);
    expect(await context.agent.refused(["fill", '"Day"', "01/02/2027"])).toMatch(/^invalid_arguments: .*2027-01-31/);
  });

  test("selects take options by label or value, and by a click on the option", async () => {
    await open(`<select aria-label=Size onchange="record(value)"><option value=s>Small<option value=m>Medium<option value=l>Large<option disabled>Huge</select>
      <select aria-label=Tags multiple onchange="record([...selectedOptions].map(o => o.text))"><option>a<option selected>b<option>c</select>`);
    await act(
      ["fill", '"Size"', "Medium"],
      ["fill", '"Size"', "s"],
      ["click", 'option "Large"'],
      ["fill", '"Tags"', "c\na"],
    );
    expect(await context.agent.refused(["fill", '"Size"', "Huge"])).toContain("disabled");
    expect(await act(["click", '"Size"'])).toContain("fill");
    expect(site.take()).toEqual(["m", "s", "l", ["a", "c"]]);
  });

  const FULL_LIST = `<select aria-label=Rights multiple size=3 onchange="record([...selectedOptions].map(o => o.text))"
    ondblclick="record('moved ' + event.target.text)">${[..."abcdefgh"].map((name) => `<option>${name}`).join("")}</select>`;

  test("a list box that its options fill takes a value", async () => {
    await open(`<style>select { border: 0; padding: 0; scrollbar-width: none }</style>${FULL_LIST}`);
    await act(["fill", '"Rights"', "b\nh"]);
    expect(site.take()).toEqual([["b", "h"]]);
  });

  test("an option of a list box gets real clicks", async () => {
    await open(FULL_LIST);
    await act(["double_click", 'option "g"'], ["click", 'option "a"', "Mod"]);
    expect(site.take()).toEqual([["g"], "moved g", ["a", "g"]]);
    await open(FULL_LIST.replace("multiple", "autocomplete=cc-exp-month"));
    expect(await context.agent.refused(["click", 'option "a"'])).toStartWith("secret_field");
  });

  test("a text box that calls itself a listbox has its option picked", async () => {
    await open(`<input aria-label=City role=listbox oninput="cities.hidden = false">
      <ul id=cities role=listbox hidden onclick="record(event.target.textContent); hidden = true"><li role=option>Oslo<li role=option>Rome</ul>`);
    expect(await act(["fill", '"City"', "Rome"])).toContain('combobox "City" ="Rome"');
    expect(site.take()).toEqual(["Rome"]);
  });

  test("a label that is tied to nothing fills the one field after it, which may have help", async () => {
    await open(`<div><label>Licence</label><div><input oninput="record(value)"></div><small>Says what others may do.</small></div>
      <div><label>Period</label><input><input></div>`);
    await act(["fill", '"Licence"', "MIT"]);
    expect(await context.agent.refused(["fill", '"Period"', "May"])).toContain("is not a field");
    expect(site.take()).toEqual(["MIT"]);
  });

  test("checks, radios and switches are clicked only when they differ", async () => {
    await open(`<body onchange="record([event.target.id, event.target.checked])"><label><input id=a type=checkbox style="display:none"><span>Styled</span></label>
      <input id=b type=checkbox checked style="position:absolute;clip:rect(0,0,0,0)"><label for=b>I accept the <a href=/terms>terms and all of the conditions</a></label>
      <label><input id=r type=radio name=r>Red</label><span role=switch aria-checked=false onclick="ariaChecked = 'true'; record('switch')">Dark</span><input type=checkbox aria-label=Locked onclick="return false">`);
    await act(
      ["fill", '"Styled"', "true"],
      ["fill", '"Styled"', "true"],
      ["fill", "css=#b", "false"],
      ["fill", 'radio "Red"', "true"],
      ["fill", '"Dark"', "true"],
    );
    expect(site.take()).toEqual([["a", true], ["b", false], ["r", true], "switch"]);
    expect(await context.agent.refused(["fill", '"Locked"', "true"])).toContain("did not take");
  });

  test("an option is taken from the field's own list, not from another that has it too", async () => {
    const group = (name) =>
      `<div role=radiogroup aria-label=${name}><span role=radio aria-checked=false onclick="ariaChecked = 'true'; record('${name}')">Yes</span></div>`;
    await open(`<select aria-label=Billing onchange="record('billing')"><option>Spain<option>Peru</select>
      <div role=combobox aria-label=Shipping aria-controls=l aria-expanded=false onclick="l.hidden = false">Spain</div>
      <div id=l role=listbox hidden><p role=option onclick="record('shipping')">Peru</div>${group("First")}${group("Second")}`);
    expect(await act(["fill", '"Shipping"', "Peru"], ["fill", 'radiogroup "Second"', "Yes"])).toMatch(
      /value differs: .*Shipping/,
    );
    expect(site.take()).toEqual(["shipping", "Second"]);
  });

  test("a slider that takes only the keys for sideways, in either direction", async () => {
    const slider = (name, right) => `<div role=slider tabindex=0 aria-label=${name} aria-valuenow=5 style="height:20px"
      onkeydown="ariaValueNow = +ariaValueNow + ${right} * ({ ArrowRight: 1, ArrowLeft: -1 }[event.key] ?? 0)"></div>`;
    await open(slider("Plain", 1) + slider("Mirrored", -1));
    const reply = await context.agent.act(["fill", '"Plain"', "3"], ["fill", '"Mirrored"', "7"]);
    expect(reply).toContain('slider "Plain" ="3"');
    expect(reply).toContain('slider "Mirrored" ="7"');
  });

  test("a slider that writes its value with decimals", async () => {
    await open(`<div role=slider tabindex=0 aria-label=Level aria-valuenow=5.0 style="height:20px"
      onkeydown="ariaValueNow = (+ariaValueNow + (event.key === 'ArrowUp')).toFixed(1)"></div>`);
    const reply = await context.agent.act(["fill", '"Level"', "6"]);
    expect(reply).toContain('slider "Level" ="6');
    expect(reply).not.toContain("differs");
  });

  test("a list that draws only the options in sight is scrolled to the one named", async () => {
    await open(`<input id=field readonly aria-haspopup=listbox aria-label=Row onclick="menu.hidden = false; menu.scrollTop = 400">
      <div id=menu role=listbox hidden style="position: absolute; width: 99px; height: 100px; overflow: auto"><div id=rows style="height: 600px"></div></div>
      <script>menu.onscroll = () => { const first = Math.floor(menu.scrollTop / 20);
          rows.innerHTML = [0, 1, 2, 3, 4].map((n) => first + n).map((n) => "<div role=option style='position: absolute; top: " + 20 * n + "px'>R" + n + "</div>").join("") };
        rows.onclick = ({ target }) => { record(field.value = target.textContent); menu.hidden = true }</script>`);
    await context.agent.act(["fill", '"Row"', "R12"]);
    expect(site.take()).toEqual(["R12"]);
  });

  test("a list's closing is waited for, though its opening used up the time for animations", async () => {
    await open(`<label for=field>Fruit</label><div id=field role=combobox tabindex=0 aria-controls=list
        onclick="fetch('/slow?ms=1250').then(() => list.hidden = false)">None</div>
      <div id=list role=listbox hidden><div role=option onclick="field.textContent = textContent;
        list.animate({ opacity: [1, 0.5] }, 260).onfinish = () => list.hidden = true">Pear</div></div>`);
    const reply = await context.agent.act(["fill", '"Fruit"', "Pear"]);
    expect(reply).toContain('="Pear"');
    expect(reply).not.toContain("option");
  });

  test("one part of a date, where the keys that select all would leave it", async () => {
    await open(`<span role=spinbutton contenteditable aria-label=Month oninput="record(textContent)"
      onkeydown="event.key === 'a' && whole.focus()">MM</span><input id=whole>`);
    await context.agent.act(["fill", '"Month"', "04"]);
    expect(site.take()).toEqual(["04"]);
  });

  test("a switch that is a hidden button, drawn by its label", async () => {
    await open(`<button id=s role=switch aria-checked=false onclick="record(ariaChecked = true)"
      style="position: absolute; width: 1px; height: 1px; padding: 0; border: 0; clip: rect(0, 0, 0, 0)"></button><label for=s>Dark</label>`);
    expect(await context.agent.act(["fill", 'switch "Dark"', "true"])).toContain('switch "Dark" checked');
    expect(site.take()).toEqual([true]);
  });

  test("dates, colours and sliders", async () => {
    await open(`<body onchange="record(event.target.value)"><input type=date aria-label=Day><input type=color aria-label=Hue>
      <span style="position:relative;display:inline-block;width:20px;height:20px;background:red"><input type=range aria-label=Level step=5 style="position:absolute;clip:rect(0,0,0,0);width:100%;height:100%"></span>
      <div role=slider tabindex=0 aria-label=Custom aria-valuenow=10 style="height:20px" onkeydown="ariaValueNow = +ariaValueNow + ({ArrowUp:1,ArrowDown:-1,PageUp:10,PageDown:-10}[event.key])"></div>`);
    const reply = await act(
      ["fill", '"Day"', "2027-03-04"],
      ["fill", '"Hue"', "#336699"],
      ["fill", '"Level"', "72"],
      ["fill", '"Custom"', "43"],
    );
    expect(site.take()).toEqual(["2027-03-04", "#336699", "70"]);
    expect(reply).toContain('slider "Custom" ="43"');
    expect(reply).toMatch(/value differs: .*"Level"\] holds "70"/);
  });

  test("an editor's content is replaced, not mixed", async () => {
    await open(
      `<div id=e contenteditable aria-label=Body><h1>Old</h1><p>text <b>here</b></p></div><button onclick="record(e.innerText.trim())">Send</button>`,
    );
    expect(await act(["fill", '"Body"', "New"], ["click", '"Send"'])).not.toContain("differs");
    expect(site.take()).toEqual(["New"]);
  });

  test("an editor that is a written frame in design mode", async () => {
    const view =
      await open(`<iframe id=f></iframe><button onclick="record(f.contentDocument.body.innerText.trim())">Send</button>
      <script>const d = f.contentDocument; d.open(); d.write("<body aria-label=Body><p>Old"); d.close(); d.designMode = "on"</script>`);
    expect(view).toContain('textbox "Body" ="Old"');
    await act(["fill", '"Body"', "New"], ["click", '"Send"']);
    expect(site.take()).toEqual(["New"]);
  });

  test("type sends real keys at the caret, and press sends chords", async () => {
    await open(
      `<form onsubmit="record(['sent', i.value]); return false"><input id=i aria-label=Query value=x onkeydown="keys.push(event.code + event.keyCode)"></form><script>var keys = []; onkeyup = (e) => e.key === "Escape" && record(keys.slice(0, 3))</script>`,
    );
    await act(
      ["type", '"Query"', "aB1 é"],
      ["press", null, "Enter"],
      ["press", null, "ctrl+A"],
      ["type", null, "new\n"],
      ["press", null, "Escape"],
    );
    expect(site.take()).toEqual([
      ["sent", "xaB1 é"],
      ["sent", "new"],
      ["KeyA65", "KeyB66", "Digit149"],
    ]);
  });

  test("text never lands in a field that steals the focus", async () => {
    await open(
      `<input aria-label=Mine onfocus="queueMicrotask(() => other.focus())"><input id=other oninput="record(value)">`,
    );
    expect(await context.agent.refused(["fill", '"Mine"', "text"])).toMatch(/^(not_actionable|interrupted)/);
    expect(site.take()).toEqual([]);
  });
});
