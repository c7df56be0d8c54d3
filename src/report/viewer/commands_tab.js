/* The timeline, the list of commands with its search, and all about the chosen one. */

function swatch(signature) {
    const node = element("span.swatch");

    node.style.background = signature.colour;
    return node;
}

function memoryIdIn(text) {
    return /(?:buffer|image|allocation|pipe) (#\d+)/.exec(text)?.[1];
}

/* In the list, "buffer #6 of 1024 bytes" is just "#6". */
function shortValue(text) {
    return text.replace(/^(?:buffer|image|pipe) (#\d+) of [^,]*/, "$1");
}

/* A call's site has its frames from the innermost on. Any other text stays whole. */
function framesOf(text) {
    const frames = text.split(" < ");

    return frames.length > 1 ? frames.map(frame => element("span.frame", {}, frame)) : text;
}

class CommandsTab {
    constructor(page) {
        Object.assign(this, {page, commands: page.commands, chosen: -1, isBySlowest: false});
        this.timeline = new Timeline(this.commands, row => this.choose(row));
        this.list = new ScrollingList("Commands", index => this.render(this.rows[index]),
                                      index => this.choose(this.rows[index]));
        this.list.node.ondblclick = () => this.timeline.zoomTo(this.chosen);
        this.details = element("aside.details");
        this.tally = element("span.tally", {role: "status"});
        this.node =
            element("section.commands", {}, this.timeline.node, this.toolbar(),
                    element("div.split", {}, element("div.table", {}, this.head(), this.list.node),
                            this.details));
        this.node.classList.toggle("timed", this.commands.hasTimes);
        this.find("");
    }

    toolbar() {
        const help = SEARCH_HELP.map(([example, meaning]) => element(
                                         "tr", {}, element("td", {}, element("code", {}, example)),
                                         element("td", {}, meaning)));

        this.query = element("input", {
            type: "search",
            name: "query",
            ariaLabel: "Search",
            placeholder: "Search: a kernel, 17, radius=3, #7   ( / )",
            spellcheck: false,
            oninput: () => this.find(this.query.value),
            onkeydown: event => {
                if (event.key === "Enter" || event.key === "ArrowDown")
                    this.list.node.focus();
            },
        });
        return element(
            "div.toolbar", {}, this.query,
            element("details.help", {}, element("summary", {}, "syntax"),
                    element("table", {}, help)),
            this.commands.hasTimes && checkbox("slowest", "slowest first", false, checked => {
                [this.isBySlowest, this.chosen] = [checked, -1];
                this.find(this.query.value);
            }), this.tally);
    }

    head() {
        const titles = [
            "launch", "command", "queue", "size", this.commands.hasTimes && "time", "what changed"
        ];

        return element("div.row.head", {}, titles.map(title => element("span", {}, title)));
    }

    find(query) {
        const {count, durations, hasTimes} = this.commands;
        const rows = new Uint32Array(count);
        let [found, total] = [0, 0];

        this.query.value = query;
        this.matches = search(this.commands, query);
        for (let row = 0; row < count; row++) {
            if (this.matches[row]) {
                rows[found++] = row;
                total += durations[row] || 0;
            }
        }
        this.rows = rows.subarray(0, found);
        if (this.isBySlowest)
            this.rows.sort((one, other) => (durations[other] || 0) - (durations[one] || 0));
        this.tally.textContent = (found < count ? `${found.toLocaleString("en")} of ` : "") +
            counted(count, "command") + (hasTimes ? `, ${timeText(total)}` : "");
        this.show(this.matches[this.chosen] ? this.chosen : this.rows[0] ?? -1);
    }

    /* A row that the search hides ends the search. */
    choose(row) {
        if (!this.matches[row])
            this.find("");
        this.show(row);
        this.page.remember(this.commands.signatureOf(row).isKernel
                               ? `launch=${this.commands.numbers[row]}`
                               : `record=${this.commands.records[row]}`);
    }

    show(row) {
        this.chosen = row;
        this.list.show(this.rows.length, this.rows.indexOf(row));
        this.timeline.show(this.matches, row);
        this.details.replaceChildren(...present(
            row < 0 ? [element("p.note", {}, "No command matches.")] : this.describe(row)));
    }

    /* A kernel's first launch has all its arguments, and a later one those that it changes. */
    changesText(row, fields) {
        const value = name => shortValue(fields.find(field => field.name === name).text);
        const isFirst = this.commands.turns[row] === 0;

        if (!this.commands.signatureOf(row).isKernel)
            return element("span.faint", {}, `${value("from") || value("pattern") || "host"} → `,
                           value("to") || "host");
        return fields
            .filter(
                field =>
                    isFirst ? field.type : field.isChanged && (field.type || field.name !== "site"))
            .map(field => element(isFirst ? "span.faint" : "span.change", {},
                                  element("i", {}, `${field.name}=`), shortValue(field.text), " "));
    }

    sizeText(fields) {
        const own = name => fields.find(field => field.name === name && !field.type)?.text;

        if (own("bytes"))
            return bytesText(Number(own("bytes")));
        return [own("global"), own("local") && element("span.faint", {}, ` / ${own("local")}`)];
    }

    render(row) {
        const commands = this.commands;
        const signature = commands.signatureOf(row);
        const fields = commands.fieldsOf(row);
        const duration = commands.durations[row];
        const hasFailed = row === this.page.failedRow;

        return element(
            hasFailed ? "div.failed" : "div", {},
            element("span", {}, signature.isKernel && commands.numbers[row]),
            element("span", {title: commands.nameOf(row)}, swatch(signature), commands.nameOf(row)),
            element("span", {}, commands.queues[commands.queueIndices[row]].id || ""),
            element("span", {}, this.sizeText(fields)),
            element("span", {}, hasFailed ? "failed" : duration >= 0 && timeText(duration)),
            element("span", {}, this.changesText(row, fields)));
    }

    describe(row) {
        const commands = this.commands;
        const signature = commands.signatureOf(row);
        const queue = commands.queueIndices[row];
        const duration = commands.durations[row];
        const neighbour = (text, step) => {
            const other = signature.rows[commands.turns[row] + step];

            return Object.assign(button(text, `Of ${signature.name}`, () => this.choose(other)),
                                 {disabled: other === undefined});
        };
        const facts = [
            commands.queueName(queue) +
                (commands.queues[queue].isOutOfOrder ? " (out of order)" : ""),
            `record ${commands.records[row]}`,
            duration >= 0 && timeText(duration),
            commands.calls.starts[row] >= 0 && `called at ${timeText(commands.calls.starts[row])}`,
        ];

        return [
            element("h2", {}, swatch(signature),
                    signature.isKernel && `launch ${commands.numbers[row]}: `,
                    commands.nameOf(row)),
            element("p.note", {}, present(facts).join(" · ")),
            row === this.page.failedRow && element("p.warning", {}, "The replay failed here."),
            element("div.toolbar", {},
                    element("span.group", {}, neighbour("‹ previous", -1), neighbour("next ›", 1)),
                    button("zoom to it", "Double-click a row", () => this.timeline.zoomTo(row)),
                    this.linkOf(row)),
            element("table.fields", {},
                    commands.fieldsOf(row)
                        .filter(field => field.text || field.isChanged)
                        .map(field => this.fieldRow(row, field))),
            this.hintFor(row),
        ];
    }

    linkOf(row) {
        const {isKernel, kind} = this.commands.signatureOf(row);
        const name = this.commands.nameOf(row);

        if (isKernel)
            return this.page.link(`kernel=${this.commands.signatureIndices[row]}`, "source");
        return this.page.arrays.some(array => array.kind === kind && array.name === name) &&
            this.page.link(`buffer=${name}`, "contents");
    }

    fieldRow(row, {name, type, index, text, isChanged, before}) {
        const id = memoryIdIn(text);
        const after = this.commands.signatureOf(row).isKernel &&
            this.page.arrays.find(array => array.kind === "launch" && array.field === index &&
                                      array.number === this.commands.numbers[row]);
        const value = id ? Object.assign(this.page.link(`search=${encodeURIComponent(id)}`, text),
                                         {title: "Find all that uses it"})
                         : framesOf(text || "none");

        return element(
            isChanged ? "tr.changed" : "tr", {},
            element("th", {}, element("span.name", {}, name),
                    type && element("span.type", {}, type)),
            element("td", {}, element("span.value", {}, value),
                    after && this.page.link(`buffer=${encodeURIComponent(after.name)}`, "contents"),
                    isChanged && element("span.before", {}, "was ", framesOf(before || "none"))));
    }

    hintFor(row) {
        const {kind, isKernel} = this.commands.signatureOf(row);
        const number = this.commands.numbers[row];
        const hasMemory = this.commands.fieldsOf(row).some(field => memoryIdIn(field.text));

        if (kind === "copy" || kind === "fill" || !hasMemory ||
            this.page.arrays.some(array => array.kind === kind && array.number === number))
            return null;
        return element(
            "p.note", {},
            isKernel ? "To see its buffers after it, add "
                     : "The page leaves out its contents. To see them, add ",
            element("code", {}, isKernel ? `--after ${number}` : `--buffer ${kind}${number}`),
            " to ", element("code", {}, "clreplay view"), ".");
    }
}
