/**
 * What follows "password is" in a message about one, or "password:" in code. The list is closed, because a rule by
 * ending would pass "amazing" and "Sterling" too. A word that it lacks is masked, which loses less.
 */

/** Each stands for its regular forms: "chang" for "change", "changed", "changing" and "changeable". */
const STEMS = `
  accept acquir activat add allow alter appli approv assign autofill bann blacklist block breach cach cancel captur chang
  check clear compar compromis configur confirm copi correct corrupt crack creat decod decrypt defin delet deni deprecat
  detect disabl discard display edit email enabl encod encrypt enforc enter escap evaluat expect expir expos fail fetch
  fill filter flagg forc format formatt generat guess hardcod hash ignor includ initiali[sz] input inputt leak limit load
  lock logg mail manag mask match miss modifi need obfuscat obscur omitt pars pass past pend permitt persist populat
  predict prefill process prohibit protect provid pwn read receiv recogni[sz] recover redact refus regenerat register
  reject remember remov renew repeat replac request requir resolv restor restrict retriev return reveal revok rotat salt
  saniti[sz] sav scrubb secur select shar skipp specifi stor submitt suppli support sync test toggl trimm truncat typ
  updat upgrad us validat verifi work`;

/** Each may also be negated. */
const WORDS = `
  absent active adequate alphanumeric ambiguous available average bad blank broken case chosen common compatible complete
  complex compliant consistent correct current default different done duplicate easy empty equal essential excellent fair
  false fine forbidden forgotten found given gone good great hidden identical important kept known
  legal long longer lost lowercase malformed mandatory medium moderate necessary new none null numeric obsolete
  obvious okay optional outdated overwritten permanent plain plaintext poor present private public random ready reset
  right safe same sensitive sent set short shorter shown similar simple stale stolen strong stronger successful sufficient
  taken temporary true unique uppercase valid visible void vulnerable weak weaker written wrong
  above again already also always anymore below here however instead mine never next only still there though yours
  array boolean bytes error field input number object pass(word|wd|phrase|code) string success text value`;

function anyOf(list: string): string {
  return `(?:${list.trim().split(/\s+/).join("|")})`;
}

export const SAID_OF_PASSWORDS = `(?:un|in|im|il|re|mis|dis|non)?(?:${anyOf(STEMS)}(?:e|ed|ing|e?able)?|${anyOf(WORDS)})`;
