/* The uploads, the outputs, and the buffers after chosen launches. */

function useOf({kind, kernel, argument}) {
    if (!kernel)
        return "";
    return {write: "to ", read: "from ", launch: "after "}[kind] + kernel +
        (argument && kind !== "launch" ? `.${argument}` : "");
}

class BuffersTab {
    constructor(page) {
        const snapshots = page.arrays.filter(array => array.kind === "launch");
        const query = element("input", {
            type: "search",
            name: "buffers",
            ariaLabel: "Search the buffers",
            placeholder: "Search: a name or a kernel",
            oninput: () => this.find(query.value),
        });

        Object.assign(this, {page, query});
        this.all = [...snapshots, ...page.arrays.filter(array => array.kind !== "launch")];
        this.list = new ScrollingList("Buffers", index => this.render(this.arrays[index]),
                                      index => this.show(this.arrays[index]));
        this.pane = element("div.pane");
        this.node = element("section.buffers.split", {},
                            element("div.table", {}, element("div.toolbar", {}, query),
                                    this.list.node, this.budgetNote()),
                            this.pane);
        this.find("");
    }

    budgetNote() {
        const budget = this.page.description.budget;
        const lacking = budget.cut + budget.left_out;

        return element(
            "p.note.budget", {},
            `The page holds ${bytesText(budget.bytes)} of buffers, of at most `,
            `${bytesText(budget.max_bytes)}. `, lacking > 0 && [
                `${budget.whole.toLocaleString("en")} are whole, ${
                    budget.cut.toLocaleString("en")} `,
                `cut short and ${budget.left_out.toLocaleString("en")} left out: choose with `,
                element("code", {}, "--buffer"), ", or raise ", element("code", {}, "--max-data"),
                "."
            ]);
    }

    find(query) {
        const words = query.toLowerCase().split(/\s+/);
        const textOf = array => `${array.name} ${useOf(array)} #${array.memory}`.toLowerCase();

        this.query.value = query;
        this.arrays = this.all.filter(array => words.every(word => textOf(array).includes(word)));
        this.list.show(this.arrays.length, this.arrays.indexOf(this.chosen));
    }

    render(array) {
        return element(array.held ? "div" : "div.faint", {}, element("span", {}, array.name),
                       element("span.faint", {}, useOf(array)),
                       element("span", {}, array.held > 0 && array.held < array.size && "part of ",
                               bytesText(array.size)));
    }

    /* Without a name, this opens what was asked for with --after, or else the last output. */
    open(name) {
        const [first] = this.all;
        const array = name ? this.all.find(one => one.name === name)
                           : this.chosen || (first?.kind === "launch" ? first : this.all.at(-1));

        if (!this.arrays.includes(array))
            this.find("");
        if (!array)
            this.pane.replaceChildren(element("p.note", {}, "The page has no such buffer."));
        else if (array !== this.chosen)
            this.show(array);
    }

    async show(array) {
        const row = this.page.commands.find(array.kind, array.number);
        const command = row >= 0 &&
            this.page.link(`record=${this.page.commands.records[row]}`, "show its command");

        this.chosen = array;
        this.list.show(this.arrays.length, this.arrays.indexOf(array));
        this.page.remember(`buffer=${encodeURIComponent(array.name)}`);
        const bytes = array.held > 0 && await unpackLater(`array${array.block}`);

        if (array !== this.chosen)
            return;
        this.pane.replaceChildren(...present([
            element(
                "div.toolbar", {}, element("h2", {}, array.name),
                element(
                    "span.faint", {},
                    present([`#${array.memory}`, bytesText(array.size), useOf(array)]).join(" · ")),
                command),
            array.held < array.size && element("p.warning", {}, this.lackOf(array)),
            bytes && new ArrayView({...array, start: 0, sides: [bytes]}).node,
        ]));
    }

    lackOf({kind, name, held, size, isRecorded}) {
        const isSnapshot = kind === "launch";
        const room = size > this.page.description.budget.max_bytes || isSnapshot;
        const options = present([!isSnapshot && `--buffer ${name}`, room && "--max-data SIZE"]);

        if (!isSnapshot && !isRecorded)
            return "The trace lacks these bytes: the program never saw them, or it was recorded " +
                "with --outputs hash.";
        return [
            held ? `The page holds only its first ${bytesText(held)}.`
                 : `The page leaves it out${isSnapshot ? ", or the replay did not get here" : ""}.`,
            " To see all of it, add ", element("code", {}, options.join(" ")), " to ",
            element("code", {}, "clreplay view"), "."
        ];
    }
}
