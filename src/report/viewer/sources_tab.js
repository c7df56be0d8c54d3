/* The programs, with their build options and their text. */

/* A larger source has no colours, which would take an element for each word. */
const MAX_COLOURED_SOURCE = 300000;
const LINE_HEIGHT = 18;

const SYNTAX = {
    comment: /\/\/.*|\/\*[^]*?\*\//,
    literal: /"(?:\\.|[^"\\\n])*"|\b\d[\w.]*/,
    directive: /^[ \t]*#[ \t]*\w+/,
    keyword: RegExp("\\b(?:(?:__)?(?:kernel|global|local|constant|private|(?:read|write)_only)|" +
                    "if|else|for|while|do|switch|case|default|break|continue|return|goto|" +
                    "typedef|struct|union|enum|const|volatile|restrict|static|inline|sizeof)\\b"),
    typename:
        /\b(?:(?:u?(?:char|short|int|long)|half|float|double)(?:2|3|4|8|16)?|void|bool|unsigned|\w+_t)\b/,
};

function coloured(text) {
    const names = Object.keys(SYNTAX);
    const pattern = RegExp(names.map(name => `(${SYNTAX[name].source})`).join("|"), "gm");
    const nodes = new DocumentFragment();
    let copied = 0;

    for (const match of text.length <= MAX_COLOURED_SOURCE ? text.matchAll(pattern) : []) {
        nodes.append(text.slice(copied, match.index),
                     element(`span.${names[match.slice(1).findIndex(Boolean)]}`, {}, match[0]));
        copied = match.index + match[0].length;
    }
    nodes.append(text.slice(copied));
    return nodes;
}

/* Returns the line, from 1, on which the kernel's definition starts, or 0. A macro may make it. */
function lineOfKernel(text, name) {
    const word = name.replace(/\W/g, ".");
    const at = text.search(RegExp(`\\bvoid\\s+(?:__attribute__.*\\s+)?${word}\\s*\\([^;{]*\\{`));
    const mention = at < 0 ? text.search(RegExp(`\\b${word}\\b`)) : at;

    return mention < 0 ? 0 : text.slice(0, mention).split("\n").length;
}

class SourcesTab {
    constructor(page) {
        this.page = page;
        this.programs = page.description.programs;
        this.list = new ScrollingList("Programs", index => this.render(this.programs[index]),
                                      index => this.show(index));
        this.pane = element("div.pane");
        this.node = element("section.sources.split", {}, this.list.node, this.pane);
        this.show(0);
    }

    kernelsOf(program) {
        return [...this.page.commands.signatures.entries()].filter(
            ([, signature]) => signature.unit === program.number);
    }

    render(program) {
        const names = this.kernelsOf(program).map(([, signature]) => signature.name);

        return element("div", {}, element("span", {}, program.number),
                       element(names.length ? "span" : "span.faint", {},
                               names.join(", ") ||
                                   (program.linked.length ? `a link of ${program.linked.join(", ")}`
                                                          : program.form)));
    }

    showKernel(signature) {
        this.show(this.programs.findIndex(program => program.number === signature.unit),
                  signature.name);
    }

    /* Opens the file that has the kernel, unless another one is asked for. */
    async show(index, kernel, wantedFile) {
        const program = this.programs[index];
        const request = this.request = {};

        this.list.show(this.programs.length, program ? index : -1);
        if (!program)
            return this.pane.replaceChildren(element("p.note", {}, "The trace has no program."));
        const files = kernel ? program.files : program.files.slice(wantedFile).slice(0, 1);
        const texts = await Promise.all(files.map(file => unpackLater(file.block).then(decode)));
        const lines = texts.map(text => kernel ? lineOfKernel(text, kernel) : 0);
        const found = Math.max(lines.findIndex(Boolean), 0);

        if (request !== this.request)
            return;
        this.pane.replaceChildren(...present(this.heading(index, wantedFile || found)));
        if (texts.length)
            this.addText(texts[found], lines[found]);
    }

    heading(index, file) {
        const program = this.programs[index];
        const {number, form, size, options, files, linked} = program;
        const names = files.map(({name}, at) => [at, name]);
        const kernelLink = ([at, {name}]) => this.page.link(`kernel=${at}`, name);
        const programLink = input => this.page.link(`program=${input}`, `program ${input}`);

        return [
            element(
                "div.toolbar", {}, element("h2", {}, `program ${number}`),
                element("span.faint", {}, form, size > 0 && `, ${bytesText(size)}`),
                linked.map(programLink),
                files.length > 1 &&
                    labelled("file",
                             menu("file", names, file, at => this.show(index, null, Number(at)))),
                this.kernelsOf(program).map(kernelLink)),
            element("p.options", {},
                    options ? ["Built with ", element("code", {}, options)] : "No build options."),
            !files.length && !linked.length &&
                element("p.note", {}, "It has no text. ", element("code", {}, "clreplay extract"),
                        " writes its code to a file."),
        ];
    }

    addText(source, line) {
        const text = source.replace(/\r\n?/g, "\n");
        const numbers = text.replace(/\n$/, "").split("\n").map((_, index) => index + 1);
        const marker = element("div.marker", {hidden: !line});
        const code = element(
            "div.code", {tabIndex: 0, role: "region", ariaLabel: "Source"},
            element("div", {}, marker, element("pre.lines", {ariaHidden: true}, numbers.join("\n")),
                    element("pre.text", {}, coloured(text))));

        marker.style.top = `${(line - 1) * LINE_HEIGHT}px`;
        this.pane.append(code);
        code.scrollTop = (line - 4) * LINE_HEIGHT;
    }
}
