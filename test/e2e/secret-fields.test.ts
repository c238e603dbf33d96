import { describe, expect, test } from "bun:test";
import { once } from "node:events";
import { eventually, useAgent } from "../harness";

const context = useAgent();
const { site } = context;

const labelled = (label, attributes = "") => `<label>${label} <input ${attributes}></label>`;
const boxes = (count, attributes) => `<input ${attributes}>`.repeat(count);

const SECRET = [
  ...["current-password", "new-password", "one-time-code", "cc-number", "billing cc-csc", "cc-exp"].map(
    (token) => `<input autocomplete="${token}">`,
  ),
  ...[
    "passwd",
    "user[password]",
    "pass",
    "cardNumber",
    "cc_num",
    "txtCVV",
    "cvc2",
    "OTPCode",
    "totp",
    "mfa_code",
    "2fa",
  ].map((name) => `<input name="${name}">`),
  ...[
    ...["Password", "PIN", "Card number", "Security code", "Verification code", "6-digit code", "Recovery phrase"],
    ...[
      "Passwort",
      "Kreditkartennummer",
      "Bestätigungscode",
      "Mot de passe",
      "Numéro de carte",
      "Code de vérification",
    ],
    ...[
      "Contraseña",
      "Clave",
      "Número de tarjeta",
      "Código de verificación",
      "Senha",
      "Número do cartão",
      "Codice di sicurezza",
    ],
    ...["Wachtwoord", "Hasło", "Şifre", "Пароль", "Номер карты", "Код из СМС", "ПИН-код", "Mật khẩu", "Kata sandi"],
    ...[
      "密码",
      "信用卡号",
      "短信验证码",
      "请输入PIN码",
      "パスワード",
      "カード番号",
      "認証コード",
      "ＣＶＶ",
      "비밀번호",
      "인증번호",
    ],
    ...["كلمة المرور", "رمز التحقق", "पासवर्ड", "סיסמה", "รหัสผ่าน"],
  ].map((label) => labelled(label)),
  `<input type="password">`,
  ...["CVC", "••••••••", "1234 5678 9012 3456"].map((example) => `<input placeholder="${example}">`),
  `<input style="-webkit-text-security: disc">`,
  `<input value="4111 1111 1111 1111">`,
  `<span>One-time code</span><input>`,
  `<table><tr><td>Password:</td><td><input></td></tr></table>`,
  `<div contenteditable aria-label="Password">x</div>`,
  `<textarea aria-label="Seed phrase"></textarea>`,
  `<p>We sent a code to your phone.</p>${labelled("Code")}`,
  `${labelled("Card number")}${labelled("Expiry date")}<select aria-label="Expiry year"><option>2031</select>`,
  boxes(6, `maxlength="1"`),
  boxes(6, `inputmode="numeric" style="width: 20px; height: 24px"`),
  `<fieldset><legend>Card number</legend>${boxes(4, `maxlength="4"`)}</fieldset>`,
  `<div><template shadowrootmode="closed">${labelled("Password")}</template></div>`,
];

const HARMLESS = [
  ...[
    ...["Email", "Coupon code", "Promo code", "Postal code", "ZIP code", "Country code", "Code", "Passport number"],
    ...[
      "Passenger name",
      "Name on card",
      "Name on credit card",
      "Cardholder name",
      "Loyalty card number",
      "Password hint",
    ],
    ...["Search passwords", "Email for password reset", "Shipping address", "Pin title", "Password length", "Spinner"],
    ...[
      "Two-factor phone number",
      "Gutscheincode",
      "Code postal",
      "Código postal",
      "Parola chiave",
      "邮政编码",
      "クーポンコード",
    ],
    ...["Промокод", "Passport expiry date", "CC", "Hotpot order"],
  ].map((label) => labelled(label)),
  labelled("PIN code", `autocomplete="postal-code"`),
  labelled("Country", `role="combobox" autocomplete="new-password"`),
  labelled("Start date", `placeholder="MM/YY"`),
  labelled("Order number", `value="4111 1111 1111 1112"`),
  labelled("Middle initial", `maxlength="1"`),
  `<label><input type="checkbox"> Show password</label>`,
  `<a href="/">Forgot password?</a><input name="query">`,
  `<fieldset><legend>Postal code</legend>${boxes(5, `maxlength="1"`)}</fieldset>`,
  `<fieldset><legend>Phone</legend>${boxes(3, `maxlength="4"`)}</fieldset>`,
];

/** The cases in which some control is not judged as `secret` says. Each is alone in its form. */
async function misjudged(cases, secret) {
  const apart = (html) => `<div><div><div><form>${html}</form></div></div></div>`;
  await context.open(cases.map((html) => `<h2>Case</h2>${apart(html)}`).join(""));
  const views = (await context.agent.view({ max: 100_000 })).split("## Case").slice(1);
  expect(views).toHaveLength(cases.length);
  return cases.filter((_, index) => {
    const controls = views[index].match(/\[e\d+ (textbox|searchbox|combobox|checkbox) "[^"]*"[^\]]*/g) ?? [];
    return !controls.length || controls.some((control) => /" secret/.test(control) !== secret);
  });
}

/** Does what the person does in the agent's tab. */
async function asPerson(url, ...steps) {
  const page = await context.browser.target(url);
  for (const [target, text] of steps) {
    await page.click(target);
    if (text) await page.type(text);
  }
  await page.detach();
}

describe("the detector", () => {
  test("finds secret fields by type, name, label, shape and company", async () => {
    expect(await misjudged(SECRET, true)).toEqual([]);
  });

  test("leaves look-alikes alone", async () => {
    expect(await misjudged(HARMLESS, false)).toEqual([]);
  });

  test.each([
    ["changes its type", "field.type = 'text'"],
    [
      "swaps in a nameless field",
      "field.replaceWith(Object.assign(document.createElement('input'), { value: field.value }))",
    ],
    ["prints it beside the field", "this.after(field.value)"],
  ])("keeps a password secret when Show %s", async (_, show) => {
    const url = site.page(`<input type="password" id="field"><button onclick="${show}; record('shown')">Show</button>`);
    await context.agent.go(url);

    await asPerson(url, ["#field", "tr0ub4dor"], ["Show"]);

    await eventually(() => site.recorded.length);
    expect(await context.agent.view()).toMatch(/^(?!.*tr0ub).*secret filled/s);
    expect(await context.agent.refused(["fill", "css=input", "x"])).toStartWith("secret_field");
  });

  test("keeps a secret out of the name of a control whose label holds it", async () => {
    const view =
      await context.open(`<input type="checkbox" id="keep"><label for="keep">Keep <input name="cvv" value="737"> on file</label>
      <button aria-labelledby="code">Go</button><input id="code" name="otp" value="481">`);

    expect(view).toContain('checkbox "Keep on file"');
    // The port or a ref could hold these digits by chance.
    expect(view).not.toMatch(/\b(737|481)\b/);
  });

  test("masks a password that the page draws in parts set apart", async () => {
    const parts = ["gr33n", "kettle", "-moon!"].map((part) => `<span style="padding:4px">${part}</span>`).join("");
    const view = await context.open(`<input type=password value="gr33nkettle-moon!"><p>Yours: ${parts}`);
    for (const reply of [view, await context.agent.call("bb_read")]) expect(reply).toContain("Yours: •••\n");
  });

  test("lets no selector, search or wait spell a secret out", async () => {
    await context.open(`<input type="password" value="tr0ub4dor"><p>It is tr0ub4dor</p>`);

    expect(await context.agent.fail("bb_snapshot", { target: 'css=:has([value^="tr0"])' })).toStartWith("secret_field");
    expect(await context.agent.view({ find: "is tr0" })).toContain("no line holds");
  });
});

describe("no text gets into a secret field", () => {
  const SECRET_INPUT = `<input type="password" id="secret" aria-label="Key" oninput="record('got ' + value)" onpaste="record('pasted')" ondrop="record('dropped')">`;
  const NAME = `<input aria-label="Name" id="plain" value="ada">`;
  const copyName = [
    ["press", '"Name"', "Control+a"],
    ["press", undefined, "Control+c"],
  ];
  const intoFrame = `oninput="document.querySelector('iframe').contentWindow.focus()"`;
  const focusing = `${SECRET_INPUT}<script>onfocus = () => secret.focus()</script>`;

  test.each([
    ["by fill", [["fill", '"Key"', "abc"]]],
    ["by type", [["type", '"Key"', "abc"]]],
    [
      "by type at the caret",
      [
        ["click", '"Key"'],
        ["type", undefined, "abc"],
      ],
    ],
    [
      "by press",
      [
        ["click", '"Key"'],
        ["press", undefined, "a"],
      ],
    ],
    ["by a tab in the typed text", [["type", '"Name"', "x\tabc"]]],
    ["by paste", [...copyName, ["press", '"Key"', "Control+v"]]],
    ["by Shift+Insert", [...copyName, ["press", '"Key"', "Shift+Insert"]]],
    [
      "by drop",
      [
        ["press", '"Name"', "Control+a"],
        ["drag", '"Name"', '"Key"'],
      ],
    ],
  ])("%s", async (_, steps) => {
    await context.open(NAME + SECRET_INPUT);

    expect(await context.agent.refused(...steps)).toStartWith("secret_field");
    expect(site.take()).toEqual([]);
  });

  test.each([
    ["on input", () => `<input aria-label="Name" oninput="secret.focus()">${SECRET_INPUT}`],
    ["as a key goes down", () => `<input aria-label="Name" onkeydown="secret.focus()">${SECRET_INPUT}`],
    [
      "as the field turns into one",
      () => `<input aria-label="Name" oninput="type === 'password' && record(value); type = 'password'">`,
    ],
    ["into a frame", () => `<input aria-label="Name" ${intoFrame}><iframe src="${site.page(focusing)}"></iframe>`],
    [
      "into a frame of another site",
      () =>
        `<input aria-label="Name" ${intoFrame}><iframe src="${site.page(focusing, { host: "other.test" })}"></iframe>`,
    ],
    [
      "after the page has been busy for long",
      () => `<input aria-label="Name" onkeyup="onkeyup = null; stall(2500); secret.focus()">${SECRET_INPUT}`,
    ],
    [
      "into a frame that has had no key for long",
      () => `<input aria-label="Name" oninput="value.length < 6 ? stall(500) : frames[0].focus()">
        <iframe src="${site.page(focusing, { host: "other.test" })}"></iframe>`,
    ],
    [
      "into a frame that has only just appeared",
      () => `<template>${SECRET_INPUT}</template><input aria-label="Name" oninput="
        const { contentDocument: inner } = document.body.appendChild(document.createElement('iframe'));
        inner.defaultView.record = record;
        inner.body.innerHTML = document.querySelector('template').innerHTML;
        inner.querySelector('input').focus()">`,
    ],
    [
      "into a frame that has just been written afresh",
      () => `<template>${SECRET_INPUT}</template><iframe></iframe><input aria-label="Name" oninput="
        const inner = frames[0].document;
        inner.write(document.querySelector('template').innerHTML);
        inner.close();
        inner.defaultView.record = record;
        inner.querySelector('input').focus()">`,
    ],
    [
      "into the next page",
      () =>
        `<form action="${site.page(`${SECRET_INPUT}<script>secret.focus()</script>`)}"><input aria-label="Name"></form>`,
      "\n",
    ],
  ])("when the focus moves mid-typing: %s", async (_, html, key = "") => {
    await context.open(html());

    const reply = await context.agent.refused(["type", '"Name"', `a${key}${"b".repeat(120)}`]);

    expect(reply).toMatch(/^(secret_field|interrupted)/);
    expect(await context.agent.view()).not.toContain('"Key" secret filled');
    expect(site.take()).toEqual([]);
  });

  test("when the focus moves while the worker is held up", async () => {
    const worker = await context.browser.target("/worker.js");
    const pause = site.route(async () => {
      await worker.send("Debugger.enable");
      const paused = once(context.browser.events, `${worker.sessionId} Debugger.paused`);
      worker.evaluate("() => { debugger }").catch(() => {});
      await paused;
      setTimeout(() => worker.detach(), 2500);
      return new Response();
    });
    await context.open(`<input aria-label="Name" onkeyup="onkeyup = null; const wait = new XMLHttpRequest();
      wait.open('GET', '${pause}', false); wait.send(); secret.focus()">${SECRET_INPUT}`);

    expect(await context.agent.refused(["type", '"Name"', "abc"])).toStartWith("secret_field");
    expect(site.take()).toEqual([]);
  });

  test("but the person's does, after a dialog has cut the agent's keys short", async () => {
    const url = site.page(`<input aria-label="Name" oninput="secret.focus(); alert('Hi')">${SECRET_INPUT}`);
    await context.agent.go(url);
    await context.agent.act(["type", '"Name"', "ab"]);
    await context.agent.call("bb_dialog", { accept: true });
    const person = await context.browser.target(url);

    await eventually(() => person.type("x").then(() => site.recorded.length));

    expect(site.take()).toEqual(["got x"]);
    await person.detach();
  });

  test("nor out of one by copying, yet Enter still submits it", async () => {
    await context.open(
      `<form onsubmit="record('sent'); return false"><input name="otp" aria-label="Key" value="481516"></form>`,
    );

    expect(await context.agent.refused(["press", '"Key"', "Control+c"])).toStartWith("secret_field");
    await context.agent.act(["press", '"Key"', "Enter"]);
    expect(site.take()).toEqual(["sent"]);
  });
});

test("a submitted secret stays masked after the worker restarts, and is forgotten when the conversation ends", async () => {
  const { browser, stack } = context;
  const held = () => browser.inWorker(async () => JSON.stringify(await chrome.storage.session.get(null)));
  const agent = await (await stack.agent()).bind("work");
  const next = site.page(`<body><script>document.body.append(location.search); record("sent")</script>`);
  const url = site.page(`<form action="${next}"><input type="password" name="a"><button>Send</button></form>`);
  await agent.go(url);
  await asPerson(url, ["input", "outlasting"], ["Send"]);
  await eventually(async () => site.recorded.length && (await held()).includes("outlasting"));

  await browser.inWorker(() => Object.assign(globalThis, { old: true }).old);
  await (await browser.target("/worker.js")).close();
  await eventually(() => browser.inWorker(() => !globalThis.old));

  expect(await eventually(() => agent.view())).toMatch(/^(?!.*outlasting).*\n\?a=•••/s);
  await agent.close();
  await eventually(async () => !(await held()).includes("outlasting"));
});
