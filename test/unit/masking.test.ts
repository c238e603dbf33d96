import { describe, expect, test } from "bun:test";
import * as fc from "fast-check";
import { Redactor } from "../../extension/shared/redactor";
import { maskHeader, maskText } from "../../extension/worker/credentials";

function knowing(...values) {
  const redactor = new Redactor();
  for (const value of values) redactor.learn({ field: "field", value });
  return redactor;
}

describe("the redactor", () => {
  test("hides any secret in any usual encoding", async () => {
    const json = (text) => JSON.stringify(text).slice(1, -1);
    const encodings = [
      String,
      json,
      (text) => json(json(text)),
      encodeURIComponent,
      escape,
      (text) => encodeURIComponent(encodeURIComponent(text)),
      (text) => new URLSearchParams({ v: text }).toString().slice(2),
      Bun.escapeHTML,
      (text) => text.replace(/[_*[\]\\]/g, "\\$&"),
      (text) => Buffer.from(text).toString("base64").replace(/=+$/, ""),
    ];
    const middle = fc.string({
      unit: fc.oneof(fc.constantFrom(..."\\\"'&%+ <>_*[]$.é世😀"), fc.stringMatching(/^[a-z\d]$/)),
      minLength: 4,
    });
    await fc.assert(
      fc.property(middle, fc.constantFrom(...encodings), (text, encode) => {
        expect(knowing(`a${text}z`).redact(`(${encode(`a${text}z`)})`)).toBe("(•••)");
      }),
      { seed: 20270102, numRuns: 500 },
    );
  });

  test.each([
    ["4111 1111 1111 1111", "4111-1111-1111-1111, 4111111111111111, ending 1111", "•••, •••, ending 1111"],
    ["481516", 'digits ["4","8","1","5","1","6"]', 'digits ["•••"]'],
    ["correct horse", "It was correct ho…", "It was •••…"],
    ["7391", "PIN 7391, order 573910, $7391.50", "PIN •••, order 573910, $7391.50"],
    ["123", "CVV: 123\n123\n", "CVV: •••\n•••\n"],
    ["737", '{"a":737,"b":7370}', '{"a":•••,"b":7370}'],
    ["123", "123 Main Street", "123 Main Street"],
    [
      "secret",
      '[\u0001k.1\u0002 textbox "Key" secret filled] a secret',
      '[\u0001k.1\u0002 textbox "Key" secret filled] a •••',
    ],
  ])("knowing %p, turns %p into %p", (secret, text, masked) => {
    expect(knowing(secret).redact(text)).toBe(masked);
  });

  test("hides a long value, in any script", () => {
    const phrase = Array.from({ length: 160 }, (_, at) => `世é${at}`).join(" ");

    expect(knowing(phrase).redact(`(${phrase})`)).toBe("(•••)");
  });

  test("hides two versions of one phrase, whose parts overlap", () => {
    const phrase = "abandon ability able about above absent absorb abstract absurd abuse access accident";

    expect(knowing(`zoo ${phrase}`, phrase).redact(`(${phrase})`)).toBe("(•••)");
  });

  test("keeps a field's earlier values, but not the keystrokes between them", () => {
    const prefixes = (text) => [...text].map((_, at) => text.slice(0, at + 1));
    const redactor = knowing(...prefixes("password1"), ...prefixes("password1").reverse(), ...prefixes("letmein22"));

    expect(redactor.redact("password1 letmein22 password letmein")).toBe("••• ••• password letmein");
  });
});

describe("credentials that no field has shown", () => {
  test.each([
    [
      "https://ada:pw@host/a?access_token=abc&page=2#id_token=x",
      "https://•••@host/a?access_token=•••&page=2#id_token=•••",
    ],
    ["/cb?code=4%2F0AX4XfWh-1234567&state=1", "/cb?code=•••&state=1"],
    ["/login?next=/a?password=abc", "/login?next=/a?password=•••"],
    ["/login?next=%2Fa%3Fpassword%3Dabc%26b%3D1", "/login?next=%2Fa%3Fpassword%3D•••%26b%3D1"],
    ["user%5Bpassword%5D=a+b&name=ada", "user%5Bpassword%5D=•••&name=ada"],
    ['{"clientSecret": "a\\"b", "cvv": 737, "id": 7}', '{"clientSecret": "•••", "cvv": "•••", "id": 7}'],
    ['{"body":"{\\"password\\":\\"abc\\"}"}', '{"body":"{\\"password\\":\\"•••\\"}"}'],
    ['{"user":{"api key":"abc"},"number":"4111111111111111"}', '{"user":{"api key":"•••"},"number":"•••"}'],
    ['{"name":"password","value":"abc"}', '{"name":"password","value":"•••"}'],
    ['mutation { login(password: "abc") }', 'mutation { login(password: "•••") }'],
    ["<wsse:Password Type='t'>abc</wsse:Password>", "<wsse:Password Type='t'>•••</wsse:Password>"],
    ['<meta name="csrf-token" content="abc">', '<meta name="csrf-token" content="•••">'],
    ["got eyJhbGciOiJI.eyJzdWIiOiIx.c2ln and Bearer abc123def456", "got ••• and Bearer •••"],
    ["token: f3a9c2d41b7e", "token: •••"],
    ["Your OTP is 482193, password = hunter2, cvv: 737", "Your OTP is •••, password = •••, cvv: •••"],
    ["d=%7B%22password%22%3A%22abc%22%2C%22cvv%22%3A737%7D", "d=%7B%22password%22%3A%22•••%22%2C%22cvv%22%3A•••%7D"],
    ['<p data-user="{&quot;pin&quot;:&quot;abc&quot;}">', '<p data-user="{&quot;pin&quot;:&quot;•••&quot;}">'],
    ['"/a?b=1\\u0026password=abc"', '"/a?b=1\\u0026password=•••"'],
    ['[["user","ada"],["password","abc"]]', '[["user","ada"],["password","•••"]]'],
    ['{"password":{"value":"abc"}}', '{"password":{"value":"•••"}}'],
    ["3056 930902 5904 or 6205500000000000004, 4111 1111 1111 1111 123", "••• or •••, ••• 123"],
    ["n=4111+1111+1111+1111&m=%224111%201111%201111%201111%22&exp_month=12", "n=•••&m=%22•••%22&exp_month=•••"],
    [`data=${encodeURIComponent(btoa('{"event":"a?>>?","password":"abc"}'))}&v=1`, "data=•••&v=1"],
    ["The password is hunter", "The password is •••"],
    [
      "password is amazing. The password was Sterling\npwd: chocolate",
      "password is •••. The password was •••\npwd: •••",
    ],
    ["Your new password is Sunshine. Keep it\npasswd: letmein\n", "Your new password is •••. Keep it\npasswd: •••\n"],
    [
      '{"exp_month": 12, "card_expiry_year":30, "cvv_tries": 2}',
      '{"exp_month": "•••", "card_expiry_year":"•••", "cvv_tries": 2}',
    ],
    ['{"number":"4111111111111111","expiry":"12/30"}', '{"number":"•••","expiry":"•••"}'],
    ['{"cvc":"737","expiry":{"month":1,"year":2030}}', '{"cvc":"•••","expiry":{"month":"•••","year":"•••"}}'],
    [`eyJhbGciOiJI.${btoa('{"sid":"abcde"}')}.c2ln`, "•••"],
  ])("%p becomes %p", (text, masked) => {
    expect(maskText(text, new Redactor())).toBe(masked);
  });

  test.each([
    "/search?q=password&code=US&key=name&pageToken=abc&author=ada&zip_code=94103",
    '{"has_password": true, "token_type": "bearer", "max_tokens": 4096, "time": 1798900000000000}',
    `POST /reset-password: 500 in time, auth: 1200ms, password is required, ${btoa('{"page":2,"sort":"name"}')}`,
    '{"required":["password","email"],"grades":["A","B","C","D"]}',
    "Password is too short. The password is incorrect. Password is missing, password is OK\npassword: undefined",
    "The password is weak. Your password is about to expire. Password is case-sensitive. The password was changed",
    "The password is public. Password is numeric. The password was sent. Password is unchanged\npassword: mismatch",
    "Password is 8-64 characters. The PIN is 4digits, the OTP is 6-digit, and a password is 12+ chars",
    "function login({ password: given, user }) { this.password = given; }\ntype Login {\n  password: String\n}",
    '{"coupon":"SPRING","expiry":"12/30","month":12,"exp":1798900000}',
    "Basic authentication failed. SyntaxError: Unexpected token: identifier",
  ])("%p stays as it is", (text) => {
    expect(maskText(text, new Redactor())).toBe(text);
  });

  test.each([
    ["Cookie", "a=1; b=x=y", "a=•••; b=•••"],
    ["set-cookie", "sid=1; Path=/", "sid=•••; Path=/"],
    ["Proxy-Authorization", "Basic YTpi", "Basic •••"],
    ["authorization", "rawtoken", "•••"],
    ["X-CSRF-Token", "abc", "•••"],
    ["Referer", "https://a/?otp=1234", "https://a/?otp=•••"],
    ["Access-Control-Allow-Credentials", "true", "true"],
  ])("the header %s: %s becomes %p", (name, value, masked) => {
    expect(maskHeader(name, value, new Redactor())).toBe(masked);
  });

  test("a megabyte made to slow the patterns down is still masked", () => {
    for (const unit of [
      "a",
      "a=",
      'a:"',
      "<a ",
      "\\",
      "1 ",
      "name=a ",
      "eyJ-",
      "…",
      '\\"a\\":\\"',
      "Bearer a",
      "a ",
      "://a:",
      "a/",
      "%22a",
      "pin: a",
      "[1,",
      "password is a",
      '"exp":"1/30",',
    ])
      expect(maskText(`${unit.repeat(1e6 / unit.length)}\n&otp=1234`, knowing("\\\\ \\ x_"))).toEndWith("otp=•••");
  });
});

test.each(["4821", "482193", "K7QX2M"])("the code %s is hidden with its characters set apart", (code) => {
  for (const gap of [" ", "\n", "\n\n", " | ", "\n- "])
    expect(knowing(code).redact(`Code\n${[...code].join(gap)}\nNext`)).toBe("Code\n•••\nNext");
  expect(knowing(code).redact("48-21")).toBe("48-21");
});

test("a field's value is hidden inside base64 at any offset, and as a list of its characters", () => {
  for (const user of ["a", "ab", "abc"])
    for (const alphabet of ["base64", "base64url"] as const) {
      const login = Buffer.from(`${user}:Tr0ub4dör???`).toString(alphabet);
      expect(maskText(`{"login":"${login}"}`, knowing("Tr0ub4dör???"))).toBe('{"login":"•••"}');
    }
  expect(maskText('["4", "8", "2", "1"] [4,8,2,1] [1,2,3,4]', knowing("4821"))).toBe('["•••"] ["•••"] [1,2,3,4]');
});
