/** What fields for secrets are called, in the major languages. Matched against lower-case words. */

function anyOf(...patterns: string[]): RegExp {
  return new RegExp(patterns.join("|"), "u");
}

/** Scripts that put no spaces between words do not run on into a Latin one: "输入PIN码". */
const SPACED_LETTER = "[\\p{sc=Latin}\\p{sc=Cyrillic}]";

function word(alternatives: string): string {
  return `(?<!${SPACED_LETTER})(?:${alternatives})(?!${SPACED_LETTER})`;
}

const PASSWORD = [
  "pass ?(word|wd|code|phrase)|passwort|kennwort|mot de passe|contraseña|palavra.passe|wachtwoord|hasło|haslo",
  "lösenord|adgangskode|passord|salasana|jelszó|парол|κωδικός πρόσβασης|kata sandi|mật khẩu|รหัสผ่าน",
  "密码|密碼|口令|パスワード|暗証番号|비밀 ?번호|كلمة (المرور|السر)|رمز عبور|סיסמ|पासवर्ड",
  "(seed|recovery|secret) phrase|^[•●]{4,}$",
  "^(new |old |user |confirm )?pass ?\\d?$|^clave( de acceso| secreta)?$|passwrd|geheimzahl|code confidentiel",
  word("pwd?|pword|psw|pswd|senha|şifre(niz)?|parol[aă](?! chiave)|heslo|mdp|m?pin|pincode|пин"),
];

const CARD = [
  "card ?(number|num|no\\b|#|code|verification|security|expir)|(credit|debit) ?card$|cc ?(num|no\\b|exp|csc)",
  "karten ?(nummer|prüf)|prüf(nummer|ziffer)|num[ée]ro de (la )?carte|cryptogramme|n[úu]mero de (la )?tarjeta",
  "n[úu]mero do cart[ãa]o|numero (di |della )?carta(?! d)|kaartnummer|numer karty|kortnummer|kart numarası",
  "номер карт|nomor kartu|số thẻ|卡号|卡號|安全码|安全碼|カード番号|セキュリティ.?コード|카드 ?번호|رقم البطاقة|कार्ड (नंबर|संख्या)",
  "^(1234|4242)( \\d{4}){3}$",
  word("cvv2?|cvc2?|csc|cvn|ccv"),
];

const ONE_TIME_CODE = [
  "one.?time.?(code|pass|token)|two.?(factor|step)|\\d.?digit code|code (from|in) your|code (we|that we) (sent|texted)",
  "(verification|verify|security|authentication|authenticator|auth|sms|login|sign.?in|recovery|backup) ?code",
  "(bestätigungs|sicherheits|einmal|verifizierungs|authentifizierungs).?code|verificatiecode|beveiligingscode",
  "code (de (vérification|sécurité|validation)|à usage unique|secret)|codice (di )?(verifica|sicurezza)",
  "c[óo]digo de (verifica|seguridad|segurança|autentica|un solo uso)|kod (weryfikacyjny|sms|jednorazowy)",
  "doğrulama kodu|güvenlik kodu|код (подтверждения|безопасности|из (смс|sms))|одноразовый код|kode verifikasi",
  "mã xác (minh|thực)|验证码|驗證碼|动态码|(認証|確認)(コード|番号)|ワンタイム|인증 ?(번호|코드)|보안 ?코드|رمز التحقق|सत्यापन कोड|ओटीपी",
  "(?<![\\p{L}\\d])2 ?fa(?!\\p{L})",
  word("[th]?otp|mfa|(m|sms|push|photo) ?tan"),
];

const SECRET_WORDS = anyOf(...PASSWORD, ...CARD, ...ONE_TIME_CODE);

/** Codes and fields that only sound like secrets. */
export const HARMLESS_WORDS = anyOf(
  "coupon|promo|discount|voucher|referral|gutschein|rabatt|cup[óo][nm]|промокод|优惠|クーポン|쿠폰",
  "postal|post ?code|postleitzahl|邮政|邮编|郵便|우편|(loyalty|library|member(ship)?|id|identity|business) ?card",
  word("zip|plz|cep|hint|search"),
);

/** Fields that are about a secret. "Email for password reset" asks for an address, but "Code from your email" does not. */
const ABOUT_A_SECRET = anyOf(
  "^(your |enter your )?(e-?mail|user ?name|phone|mobile)( address| number)? (for|to|or)\\b",
  "name (as it appears )?on |card ?holder|(password|pin|otp) (length|name|title|description|label|policy)",
  "(two.?factor|2 ?fa|mfa|otp) (phone|method|device|e-?mail)( number| name)?$",
);

export const CARD_WORDS = anyOf(...CARD);

/** Secret beside a card's number, and harmless on a passport or a coupon. */
export const EXPIRY_WORDS = anyOf(
  "expir|valid (thru|until)|gültig|ablauf|caducidad|vencimiento|validade|scadenza|vervaldatum|срок действия",
  "有効期限|有效期|유효 ?기간|(?<!dd ?/ ?)mm ?/ ?(yy|aa|jj)",
  word("exp"),
);

/** A field that is called just "Code" is judged by what the page says round it. */
export const BARE_CODE = /^((enter|type) )?((the|your) )?(code|token|c[óo]digo|codice|kod|код|コード|코드)$/u;
export const CODE_WAS_SENT = anyOf(
  ...ONE_TIME_CODE,
  "(sent|texted|e-?mailed)\\b.{0,40}\\bcode|code\\b.{0,40}\\b(sent|texted)|authenticator|verify (your|it)",
);

/** A label, an id or a parameter's name as lower-case words. */
export function words(text: string | null): string {
  if (!text) return "";
  return text
    .normalize("NFKC")
    .replace(/(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu}{2})(?=\p{Lu}\p{Ll}{2})/gu, " ")
    .replace(/[_[\]-]+/g, " ")
    .toLowerCase()
    .replace(/(?<![\s:*])[\s:*]+$/, "");
}

/** The word by which a text names a secret, if it does. */
export function namesSecret(text: string): string | undefined {
  const said = words(text);
  const match = SECRET_WORDS.exec(said)?.[0];
  return match && !HARMLESS_WORDS.test(said) && !ABOUT_A_SECRET.test(said) ? match : undefined;
}

export function isCardNumber(value: string): boolean {
  const digits = value.length < 25 ? value.replace(/[ -]/g, "") : "";
  if (!/^(3[068]\d{12}|3[47]\d{13}|[2-6]\d{15}|62\d{17})$/.test(digits)) return false;
  const doubled = [0, 2, 4, 6, 8, 1, 3, 5, 7, 9];
  const sum = [...digits].reverse().reduce((total, digit, at) => total + (at % 2 ? (doubled[+digit] ?? 0) : +digit), 0);
  return sum % 10 === 0;
}
