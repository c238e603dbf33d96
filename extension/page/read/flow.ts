/** Line breaks and spaces that are written only if text follows them. */
interface Gap {
  breaks: number;
  spaces: string;
}

/** Text being laid out, with its white space collapsed as a page's is. */
export class Flow {
  text = "";
  private before: Gap | undefined;
  private owed: Gap = { breaks: 0, spaces: "" };
  private endsLine = true;

  private get atLineStart(): boolean {
    return this.endsLine || this.owed.breaks > 0;
  }

  /** The text after the indentation of its first line, which is otherwise left to the flow that adopts it. */
  get indented(): string {
    const indent = this.before?.spaces.replaceAll(" ", "") ?? "";
    return indent.length > 1 ? indent + this.text : this.text;
  }

  /** Ends the line, or with 2 the paragraph. */
  break(breaks: number): void {
    if (breaks) this.owed = { breaks: Math.max(breaks, this.owed.breaks), spaces: "" };
  }

  /** Two in a row leave an empty line. */
  newLine(): void {
    this.break(this.owed.breaks ? 2 : 1);
  }

  /** Adds text just as it is. */
  add(text: string): void {
    if (!text) return;
    const { breaks, spaces } = this.owed;
    if (this.before) this.text += "\n".repeat(Math.max(0, breaks - Number(this.endsLine)));
    if (this.before) this.text += this.atLineStart ? spaces.replaceAll(" ", "") : spaces;
    this.before ??= this.owed;
    this.text += text;
    this.owed = { breaks: 0, spaces: "" };
    this.endsLine = text.endsWith("\n");
  }

  /** Adds running text. `spell` rewrites its words, and is told whether they start a line. */
  write(text: string, spell?: (words: string, startsLine: boolean) => string): void {
    const words = text.trim();
    const start = words ? text.indexOf(words[0] as string) : text.length;
    this.space(text.slice(0, start));
    this.add(spell && words ? spell(words, this.atLineStart) : words);
    this.space(text.slice(start + words.length));
  }

  /** Adds `text` in the place of another flow's, with the white space that lay around that. */
  adopt({ before, owed }: Flow, text: string): void {
    if (before) this.gap(before);
    this.add(text);
    this.gap(owed);
  }

  /** Starts the next cell of a row. */
  tab(): void {
    this.owed.spaces = "";
    this.add("\t");
  }

  private gap({ breaks, spaces }: Gap): void {
    this.break(breaks);
    this.space(spaces);
  }

  /** Only plain spaces collapse: the others indent. */
  private space(spaces: string): void {
    if (spaces && !(spaces === " " && this.owed.spaces)) this.owed.spaces += spaces;
  }
}
