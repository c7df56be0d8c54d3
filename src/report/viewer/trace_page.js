/* The page of one trace: its tabs, and the addresses such as #launch=17 that lead into them. */

const TABS = {
    commands: CommandsTab,
    kernels: KernelsTab,
    sources: SourcesTab,
    buffers: BuffersTab,
};

class TracePage {
    constructor(description, commands) {
        Object.assign(this, {description, commands, arrays: description.arrays, tabs: {}});
        this.failedRow = commands.records.indexOf(description.failedRecord);
        this.links = Object.keys(TABS).map(name => this.link(name, name));
        this.main = element("main");
        document.querySelector("h1").after(element("nav", {}, this.links));
        document.body.append(this.main);
        addEventListener("hashchange", () => this.follow());
        addEventListener("keydown", event => this.press(event));
        this.follow();
    }

    /* A link to the present address changes nothing that the browser would tell of. */
    link(address, text) {
        const onclick = () => {
            clearTimeout(this.timer);
            if (location.hash === `#${address}`)
                this.follow();
        };

        return element("a", {href: `#${address}`, onclick}, text);
    }

    /* Browsers limit how often the address may change, and a key repeats more often than that. */
    remember(address) {
        clearTimeout(this.timer);
        this.timer = setTimeout(() => history.replaceState(null, "", `#${address}`), 200);
    }

    /* A tab is made when it is first opened. */
    open(name) {
        if (!this.tabs[name])
            this.main.append((this.tabs[name] = new TABS[name](this)).node);
        for (const [other, tab] of Object.entries(this.tabs))
            tab.node.hidden = other !== name;
        for (const link of this.links)
            link.ariaCurrent = link.textContent === name ? "page" : null;
        return this.tabs[name];
    }

    showRow(row) {
        const tab = this.open("commands");

        if (row >= 0)
            tab.choose(row);
    }

    follow() {
        const [[key, value] = []] = new URLSearchParams(location.hash.slice(1));
        const {commands, description} = this;

        clearTimeout(this.timer);
        if (key === "launch")
            this.showRow(commands.find("launch", Number(value)));
        else if (key === "record")
            this.showRow(commands.records.indexOf(Number(value)));
        else if (key === "search")
            this.open("commands").find(value);
        else if (key === "kernel" && commands.signatures[value])
            this.open("sources").showKernel(commands.signatures[value]);
        else if (key === "program")
            this.open("sources").show(description.programs.findIndex(one => one.number === +value));
        else if (key === "buffer" || key === "buffers")
            this.open("buffers").open(value);
        else if (Object.hasOwn(TABS, key))
            this.open(key);
        else
            this.showRow(this.failedRow);
    }

    press(event) {
        const tab = Object.keys(TABS)[event.key - 1];

        if (event.target.matches("input, select") || event.ctrlKey || event.metaKey || event.altKey)
            return;
        if (tab)
            this.links[event.key - 1].click();
        if (event.key !== "/")
            return;
        event.preventDefault();
        this.open("commands").query.select();
    }
}

async function openTracePage() {
    const [json, ...blocks] =
        await Promise.all(["description", "rows", "texts", "deviceTimes", "callTimes"].map(unpack));
    const description = JSON.parse(decode(json));

    return new TracePage(description, new Commands(description, ...blocks));
}

const tracePage = openTracePage().catch(error => showFailure(document.body, error));
